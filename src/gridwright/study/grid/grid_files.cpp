// GridResult's tables.
#include <algorithm>
#include <map>

#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/model/platform/sketch.hpp>
#include <gridwright/study/grid/grid_results.hpp>

namespace gridwright {
namespace {

void write_spending(const JobTable& runs, Output& output) {
  std::vector<Row> rows;
  for (Row row = 0; row < runs.size(); ++row) {
    if (is_known(runs.end[row])) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::less(), [&](Row row) { return runs.end[row]; });
  std::map<std::pair<NameId, NameId>, std::pair<double, double>> totals;
  CsvWriter csv(output, "time,user,site,completed,spent");
  for (const Row row : rows) {
    auto& [completed, spent] = totals[{runs.user.id(row), runs.site.id(row)}];
    completed += runs.state[row] == JobState::completed ? 1 : 0;
    spent += known_or(runs.cost[row], 0);
    csv.row(runs.end[row], runs.user[row], runs.site[row], completed, spent);
  }
}

void write_staging(const GridResult& result, Output& output) {
  CsvWriter csv(output, "id,data,src,dst,bytes,start,end");
  for (const Staging& at : result.record.staging) {
    csv.row(result.ids[at.job], at.is_output ? "output" : "input", result.setup->endpoint_name(at.from),
            result.setup->endpoint_name(at.to), at.bytes, at.start, at.end);
  }
}

void write_transfers(const GridResult& result, Output& output) {
  CsvWriter csv(output, "src,dst,bytes,start,end");
  for (const Transfer& at : result.record.transfers) {
    csv.row(result.setup->endpoint_name(at.from), result.setup->endpoint_name(at.to), at.bytes, at.start, at.end);
  }
}

void write_links(const GridResult& result, Output& output) {
  const LinkLoads& loads = result.record.loads;
  const Platform& platform = *result.setup->platform;
  CsvWriter csv(output, "link,start,end,bytes,utilization");
  Time start = loads.begin;
  for (std::vector<LinkLoads::Load> interval : loads.intervals) {
    std::ranges::sort(interval, {}, &LinkLoads::Load::link);
    for (const auto& [link, bytes] : interval) {
      csv.row(platform.link_name(link), start, start + loads.interval, bytes,
              bytes / (loads.interval * platform.links()[link].bandwidth));
    }
    start = start + loads.interval;
  }
}

void write_topology(const Platform& platform, Output& output) {
  CsvWriter csv(output, "name,kind,neighbours");
  for (const SketchVertex& vertex : sketch_of(platform)) {
    std::string rows;
    for (const std::size_t row : vertex.neighbours) rows += fmt::format("{}{}", rows.empty() ? "" : " ", row);
    csv.row(vertex.name, vertex.kind, rows);
  }
}

}  // namespace

std::vector<ResultFile> GridResult::files(const JobTable& runs) const {
  std::vector<ResultFile> files = record.extension.files;
  if (!record.outcomes.empty()) files.push_back({"spending.csv", [&runs](Output& to) { write_spending(runs, to); }});
  if (!record.staging.empty()) files.push_back({"staging.csv", [this](Output& to) { write_staging(*this, to); }});
  if (!record.transfers.empty()) files.push_back({"transfers.csv", [this](Output& to) { write_transfers(*this, to); }});
  if (!record.loads.intervals.empty()) files.push_back({"links.csv", [this](Output& to) { write_links(*this, to); }});
  if (setup->platform) files.push_back({"topology.csv", [this](Output& to) { write_topology(*setup->platform, to); }});
  return files;
}

}  // namespace gridwright
