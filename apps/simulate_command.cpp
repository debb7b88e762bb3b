#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/result_files.hpp>

#include "command.hpp"
#include "printing.hpp"
#include "scenario_options.hpp"
#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

void audit(const Simulation& simulation, Result& result) {
  Faults faults = simulation.audit(result);
  if (faults.empty()) {
    result.summary.set("audit", "passed");
    return;
  }
  const std::size_t count = faults.size();
  faults.resize(std::min<std::size_t>(count, 10));
  throw std::runtime_error(
      fmt::format("the audit found {} faults, which is a bug in Gridwright:\n  {}", count, join(faults, "\n  ")));
}

/// The summary is one row. Breakdowns take its place, as a row for each group.
std::string summary_csv(const Datum& summary, const std::vector<std::string>& keys) {
  if (keys.empty()) return to_csv(summary);
  Datum blank;
  for (const std::string& key : keys) blank.set(key, {});
  Datum rows = Datum::list();
  for (const std::string& key : keys) {
    for (const Datum& group : summary["by_" + key].items()) rows.push_back(Datum(blank).merge(group));
  }
  return to_csv(rows);
}

void simulate(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::optional<std::string> folder = arguments.value("out");
  std::vector<std::string> keys = arguments.items("by");
  for (std::string& key : keys) group_jobs({}, key = to_lower(key));
  Settings settings = scenario_of(arguments);
  if (folder) check_result_can_be_saved(*folder, settings);

  const Simulation simulation(settings);
  print_notices(simulation.notices());
  Result result = simulation.run();
  if (arguments.has("audit")) audit(simulation, result);
  for (const std::string& key : keys)
    result.summary.set("by_" + key, metrics_by(key, result.jobs, simulation.workload().logged));
  if (folder) save_result(*folder, settings, result);

  if (format == Format::json) return print(to_json(result.summary));
  print(format == Format::csv ? summary_csv(result.summary, keys) : summary_text(result.summary, keys));
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "Replay jobs under a scheduling policy",
          .inputs = "INPUT",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_scenario_options({
              {"by", "KEY,...", "Also give the figures by user, group, account, queue, qos, site or size", true},
              {"audit", "", "Check the schedule with an independent checker"},
              {"out", "DIR", "Write jobs.csv, summary.json and scenario.toml there"},
              format_option,
          }),
          .example = "gridwright simulate examples/cluster.swf --policy conservative --by size",
          .run = simulate};
}

}  // namespace gridwright::cli
