#include <algorithm>
#include <array>

#include <gridwright/analysis/data_audit.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/grid/data/data_grid.hpp>
#include <gridwright/study/data/data_settings.hpp>
#include <gridwright/study/data/data_study.hpp>
#include <gridwright/study/data/extended_grid.hpp>
#include <gridwright/study/data/job_files.hpp>
#include <gridwright/study/data/stores.hpp>
#include <gridwright/study/grid/broker_settings.hpp>

namespace gridwright {
namespace {

/// Streamed jobs run in order of arrival at one speed, whatever else a site could do.
void check_sites_can_stream(const Scope& scenario, const JobTable& jobs, const GridSetup& setup,
                            std::vector<std::string>& notices) {
  const auto refuse = [&](std::string_view what) {
    return scenario.table("data").error(
        "access", fmt::format("streamed jobs run in order of arrival at a steady speed, but {}", what));
  };
  const auto has_policy = [](const Scope& place) {
    const Scope scheduler = place.table("scheduler");
    return scheduler.has("policy") && scheduler.text("policy") != "fcfs";
  };
  if (has_policy(scenario) || scenario.has("config_files")) throw refuse("the scenario asks for another scheduler");
  for (const Scope& site : scenario.entries("site")) {
    if (has_policy(site) || site.text("sharing") != "space") throw refuse(quote(site.name()) + " has another policy");
  }
  for (const GridSite& site : setup.sites) {
    if (site.pace || site.speed != site.slowest) throw refuse("the speed of " + quote(site.name) + " varies");
  }
  if (!jobs.limit.empty()) notices.emplace_back("streamed jobs are not stopped at their limit");
}

Datum traffic_figures(const DataLayout& layout, const DataLog& log) {
  std::array<double, 5> moves{};
  double bytes = 0;
  for (std::size_t i = 0; i < log.moves.size(); ++i) {
    if (!is_known(log.transfers[i].end)) continue;
    ++moves[static_cast<std::size_t>(log.moves[i].purpose)];
    bytes += log.transfers[i].bytes;
  }
  const auto [copies, pushes, remote_reads, writes, updates] = moves;
  const auto reads = static_cast<double>(std::ranges::count(log.uses, false, &FileUse::is_write));
  Datum figures;
  figures.set("reads", reads).set("remote_reads", remote_reads).set("writes", writes).set("updates", updates);
  figures.set("replications", copies + pushes).set("background_replications", pushes);
  figures.set("deletions", std::ranges::count(log.events, ReplicaChange::deleted, &ReplicaEvent::change));
  figures.set("effective_network_usage", (copies + pushes + remote_reads) / reads);
  return figures.set("mean_job_bytes", bytes / static_cast<double>(layout.jobs.size()));
}

void write_replicas(const DataLayout& layout, const DataLog& log, Output& output) {
  CsvWriter csv(output, "time,store,file,change,stored_bytes");
  std::vector<double> stored(layout.stores.size());
  const auto write = [&](Time time, StoreId store, const DataFile& file, std::string_view change, double sign) {
    csv.row(time, layout.stores[store].name, file.name, change, stored[store] += sign * file.bytes);
  };
  for (const DataFile& file : layout.files) {
    for (const StoreId store : file.masters) write(unknown<Time>, store, file, "master", 1);
    for (const StoreId store : file.copies) write(unknown<Time>, store, file, "copy", 1);
  }
  for (const auto& [time, store, file, change] : log.events) {
    if (change == ReplicaChange::reserved) write(time, store, layout.files[file], "reserved", 1);
    if (change == ReplicaChange::stored) write(time, store, layout.files[file], "stored", 0);
    if (change == ReplicaChange::deleted) write(time, store, layout.files[file], "deleted", -1);
  }
}

void write_moves(const DataLayout& layout, const DataLog& log, Output& output) {
  constexpr std::array<std::string_view, 5> purposes{"copy", "push", "read", "write", "update"};
  CsvWriter csv(output, "file,purpose,src,dst,bytes,start,end");
  for (std::size_t i = 0; i < log.moves.size(); ++i) {
    const auto [file, from, to, purpose] = log.moves[i];
    csv.row(layout.files[file].name, purposes[static_cast<std::size_t>(purpose)], layout.stores[from].name,
            layout.stores[to].name, log.transfers[i].bytes, log.transfers[i].start, log.transfers[i].end);
  }
}

}  // namespace

class DataStudy::DataRun final : public ExtensionRun {
 public:
  DataRun(const DataStudy& study, Grid& grid, Network* network)
      : study_(study), data_(grid, network, study.layout_, study.rules_, study.homes_, study.routes_(), study.seed_) {}

  void arrive(Row job) override { data_.submit(job); }
  [[nodiscard]] Obstacle obstacle(Row /*job*/) const override {
    return {"broker", "the broker was waiting for a site with room in its queue"};
  }
  [[nodiscard]] ExtensionRecord close() override { return study_.record_of(data_.take_log()); }

 private:
  const DataStudy& study_;
  DataGrid data_;
};

DataStudy::DataStudy(const Scope& scenario, const JobTable& jobs, const GridSetup& setup, DataLayout layout,
                     std::vector<std::string>& notices)
    : rules_(read_data_rules(scenario.table("data"))),
      layout_(std::move(layout)),
      broker_(scenario.table("data").text("broker")),
      homes_(setup.homes),
      routes_(idle_routes_of(setup)),
      seed_(setup.seed) {
  if (rules_.access == DataAccess::streamed) check_sites_can_stream(scenario, jobs, setup, notices);
  place_files(scenario, jobs, setup, rules_, layout_, notices);
  for (const GridSite& site : setup.sites) pools_.push_back({site.cores, site.speed});
  if (!setup.platform && setup.port_rates.empty()) {
    notices.emplace_back("without a [platform], or a baud for the sites, files move in no time");
  }
}

std::unique_ptr<ExtensionRun> DataStudy::begin(Grid& grid, Network* network) const {
  return std::make_unique<DataRun>(*this, grid, network);
}

ExtensionRecord DataStudy::record_of(DataLog log) const {
  const auto study = std::static_pointer_cast<const DataStudy>(shared_from_this());
  const auto kept = std::make_shared<const DataLog>(std::move(log));
  ExtensionRecord record{traffic_figures(layout_, *kept), {kept, &kept->transfers}};
  record.figures.set("policy",
                     fmt::format("{} with {}", broker_,
                                 rules_.replication == Replication::tree ? rules_.cost.name : rules_.optimiser.name));
  record.files = {{"replicas.csv", [=](Output& output) { write_replicas(study->layout_, *kept, output); }},
                  {"file_transfers.csv", [=](Output& output) { write_moves(study->layout_, *kept, output); }}};
  record.audit = [=](const JobTable& runs) {
    return study->replaces_sites()
               ? audit_streamed_data(study->layout_, *kept, runs, study->pools_, study->rules_.compute_step)
               : audit_staged_data(study->layout_, *kept, runs);
  };
  return record;
}

Workload with_files(Settings& settings, Workload workload) {
  const Scope scenario(settings);
  if (!scenario.has("data")) return workload;
  if (scenario.has("broker")) throw scenario.error("broker", "a data grid has its own; set data.broker instead");
  if (!scenario.has("site") && !scenario.has("platform")) {
    throw scenario.error("data", "a data grid needs [[site]] entries, or a [platform] with hosts");
  }
  if (scenario.table("data").text("access") == "streamed" && !scenario.table("scheduler").has("policy") &&
      scenario.has("site")) {
    settings.set("scheduler.policy", "fcfs", {"data.access", 1});
  }
  const auto layout = std::make_shared<const DataLayout>(draw_job_files(scenario, workload));
  workload.extend = [layout](const Scope& all, const JobTable& jobs, GridSetup& setup,
                             std::vector<std::string>& notices) {
    if (all.has("information")) setup.information = read_information(all.table("information"));
    setup.extension = std::make_shared<DataStudy>(all, jobs, setup, *layout, notices);
  };
  return workload;
}

}  // namespace gridwright
