#include <gridwright/core/scope.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/simulate.hpp>

#include "command.hpp"
#include "comparison_text.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "scenario_options.hpp"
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
  SimulateOptions options{.by = arguments.items("by"),
                          .seeds = seeds_to_compare(arguments, format, is_configured),
                          .is_matched = (wants_report(arguments) || format == Format::table) && is_configured,
                          .is_audited = arguments.has("audit"),
                          .folder = arguments.value("out"),
                          .on_notices = print_notices};
  for (std::string& key : options.by) key = to_lower(key);
  if (options.seeds > 0) options.baseline = baseline_of(arguments);
  if (!options.baseline && arguments.has("seeds"))
    throw InputError("--seeds compares a change with the baseline; make one with --set");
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
          .inputs = "INPUT",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_report_options(with_scenario_options({
              {"by", "KEY,...", "Also give the figures by user, group, account, queue, qos, site or size", true},
              {"seeds", "N", "Compare what --set changes with the baseline, over this many seeds; 5 with --config"},
              {"audit", "", "Check the schedule with an independent checker"},
              {"out", "DIR", "Write jobs.csv, summary.json and scenario.toml there"},
              format_option,
          })),
          .example = "gridwright simulate examples/cluster.swf --policy conservative --by size",
          .run = run};
}

}  // namespace gridwright::cli
