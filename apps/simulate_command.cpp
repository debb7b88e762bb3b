#include <gridwright/core/scope.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/simulate.hpp>

#include "command.hpp"
#include "comparison_text.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "summary_text.hpp"
#include "volume_text.hpp"

namespace gridwright::cli {
namespace {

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

void print_result(const Datum& summary, const std::vector<std::string>& keys, Format format) {
  if (format == Format::json) return print(to_json(summary));
  if (summary["model"].text() == "volumes")
    return print(format == Format::csv ? to_csv(summary["curve"]) : volume_simulation_text(summary));
  if (format == Format::csv) return print(summary_csv(summary, keys));
  print(summary["comparison"].is_null() ? summary_text(summary, keys) : comparison_text(summary, keys));
  if (!summary["match"].is_null()) print("\n" + match_text(summary["match"], "The replay"));
}

void run(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  Settings settings = scenario_of(arguments);
  const bool is_configured = Scope(settings).has("config_files");
  // People get a comparison whenever they change a site's own configuration, and programs when they ask.
  SimulateOptions options = simulate_options_of(arguments, format == Format::table && is_configured ? 5 : 0);
  options.is_matched = (wants_report(arguments) || format == Format::table) && is_configured;
  options.on_notices = print_notices;
  const Result result = simulate(settings, options);
  write_report("simulate", arguments, [&](const ReportOptions& page) {
    return report_html({source_in_memory(result.summary, result.jobs, result_files(settings, result))}, page);
  });
  print_result(result.summary, options.by, format);
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "Replay jobs under a scheduling policy",
          .inputs = "INPUT...",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_report_options(with_scenario_options({
              {"by", "KEY,...",
               "Also give the figures by user, group, account, queue, qos, cluster, site, state or size", true},
              {"seeds", "N", "Compare what --set changes with the baseline, over this many seeds; 5 with --config"},
              {"audit", "", "Check the schedule with an independent checker"},
              {"out", "DIR", "Write jobs.csv, summary.json and scenario.toml there"},
              format_option,
          })),
          .example = "gridwright simulate examples/cluster.swf --policy conservative --by size",
          .run = run};
}

}  // namespace gridwright::cli
