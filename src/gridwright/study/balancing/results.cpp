#include <algorithm>
#include <array>

#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/study/balancing/results.hpp>

namespace gridwright::balancing {
namespace {

void write_imbalance(const Outcome& outcome, Output& output) {
  CsvWriter csv(output, "time,imbalance,mean_load,min_load,max_load,moves,messages");
  for (const Sample& at : outcome.record.samples) {
    csv.row(at.time, at.imbalance, at.mean, at.least, at.most, static_cast<double>(at.moves),
            static_cast<double>(at.messages));
  }
}

void write_moves(const Outcome& outcome, Output& output) {
  constexpr std::array<std::string_view, 5> kinds{"", "unstarted", "preemptive", "", "diverted"};
  const std::vector<NodeSpec>& nodes = outcome.setup->nodes;
  CsvWriter csv(output, "id,kind,from,to,start,end");
  for (const Step& step : outcome.record.steps.values()) {
    const std::string_view kind = kinds[static_cast<std::size_t>(step.kind)];
    if (kind.empty()) continue;
    csv.row(outcome.ids[step.task], kind, nodes[step.from].name, nodes[step.node].name, step.start, step.end);
  }
}

void write_outages(const Outcome& outcome, Output& output) {
  CsvWriter csv(output, "start,end,ended_by");
  for (const Outage& outage : outcome.record.outages)
    csv.row(outage.start, outage.end, outage.is_taken_over ? "standby" : "repair");
}

}  // namespace

Datum Outcome::figures() const {
  Datum all;
  all.set("nodes", setup->nodes.size()).set("mean_imbalance", record.mean_imbalance);
  all.set("max_imbalance", record.max_imbalance).set("moves", record.moves);
  all.set("preemptive_moves", record.preemptive_moves).set("moved_bytes", record.moved_bytes);
  all.set("messages", record.messages).merge(record.counts);
  if (!setup->traffic.teams.empty()) all.set("traffic_bytes", record.traffic_bytes);
  if (setup->service) all.set("director_bytes", record.director_bytes);
  if (setup->failure.can_fail()) all.set("node_failures", record.node_failures).set("failed_runs", record.lost_runs);
  if (!setup->control.failure) return all;
  Seconds outage_time = 0;
  for (const Outage& outage : record.outages) outage_time += outage.end - outage.start;
  all.set("balancer_failures", record.outages.size()).set("outage_time", outage_time);
  return all.set("takeovers", std::ranges::count(record.outages, true, &Outage::is_taken_over));
}

std::vector<ResultFile> files_of(const std::shared_ptr<const Outcome>& outcome) {
  const Record& record = outcome->record;
  std::vector<ResultFile> files{{"imbalance.csv", [outcome](Output& to) { write_imbalance(*outcome, to); }}};
  if (record.moves + record.node_failures > 0)
    files.push_back({"moves.csv", [outcome](Output& to) { write_moves(*outcome, to); }});
  if (!record.outages.empty()) files.push_back({"outages.csv", [outcome](Output& to) { write_outages(*outcome, to); }});
  return files;
}

}  // namespace gridwright::balancing
