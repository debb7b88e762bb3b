#include <algorithm>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/measured.hpp>
#include <gridwright/study/result_files.hpp>

#include "command.hpp"
#include "comparison_text.hpp"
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

/// How many seeds to compare with the baseline over; 0 for no comparison. People get one whenever they change a
/// site's own configuration, and programs when they ask.
std::size_t seeds_to_compare(const Arguments& arguments, Format format, bool is_configured) {
  constexpr std::int64_t most_seeds = 1000;
  const std::optional<std::string> typed = arguments.value("seeds");
  if (!typed) return format == Format::table && is_configured ? 5 : 0;
  const std::int64_t seeds = parse_integer(*typed).value_or(0);
  if (seeds < 1 || seeds > most_seeds)
    throw InputError("--seeds: {} is not a whole number from 1 to {}", quote(*typed), most_seeds);
  return seeds;
}

void print_result(const Datum& summary, const std::vector<std::string>& keys, Format format) {
  if (format == Format::json) return print(to_json(summary));
  if (format == Format::csv) return print(summary_csv(summary, keys));
  const bool is_comparison = !summary["comparison"].is_null();
  if (!is_comparison || !keys.empty()) print(summary_text(summary, keys) + (is_comparison ? "\n" : ""));
  if (is_comparison) print(comparison_text(summary["comparison"], summary));
  if (!summary["match"].is_null()) print("\n" + match_text(summary["match"], "The replay"));
}

void simulate(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::optional<std::string> folder = arguments.value("out");
  std::vector<std::string> keys = arguments.items("by");
  for (std::string& key : keys) group_jobs({}, key = to_lower(key));
  Settings settings = scenario_of(arguments);
  const Scope scenario(settings);
  if (folder) check_result_can_be_saved(*folder, settings);
  const bool is_configured = scenario.has("config_files");
  const std::size_t seeds = seeds_to_compare(arguments, format, is_configured);
  const std::optional<Settings> baseline = seeds > 0 ? baseline_of(arguments) : std::nullopt;
  if (!baseline && arguments.has("seeds"))
    throw InputError("--seeds compares a change with the baseline; make one with --set");

  const Log files = baseline ? read_workload_files(scenario) : Log();
  const Simulation simulation =
      baseline ? Simulation(settings, prepare_workload(scenario, with_generated_jobs(scenario, files)))
               : Simulation(settings);
  print_notices(simulation.notices());
  Result result = simulation.run();
  if (arguments.has("audit")) audit(simulation, result);
  result = measured_part(simulation, std::move(result));
  for (const std::string& key : keys)
    result.summary.set("by_" + key, metrics_by(key, result.jobs, simulation.workload().logged));
  if (baseline) {
    result.summary.set("comparison", compare(*baseline, settings, files, seeds));
  } else if (is_configured && format == Format::table) {
    result.summary.set("match", match_with_log(simulation.workload(), result.jobs));
  }
  if (folder) save_result(*folder, settings, result);
  if (folder && std::ranges::count(scenario.table("workload").list("file"), "-") > 0) {
    print_notices(
        {{"the jobs came from standard input, so scenario.toml repeats the run only if it is given the same"}});
  }
  print_result(result.summary, keys, format);
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "Replay jobs under a scheduling policy",
          .inputs = "INPUT",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_scenario_options({
              {"by", "KEY,...", "Also give the figures by user, group, account, queue, qos, site or size", true},
              {"seeds", "N", "Compare what --set changes with the baseline, over this many seeds; 5 with --config"},
              {"audit", "", "Check the schedule with an independent checker"},
              {"out", "DIR", "Write jobs.csv, summary.json and scenario.toml there"},
              format_option,
          }),
          .example = "gridwright simulate examples/cluster.swf --policy conservative --by size",
          .run = simulate};
}

}  // namespace gridwright::cli
