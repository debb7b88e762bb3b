#include <gridwright/formats/datum_text.hpp>
#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/tune/tune.hpp>

#include "executor_options.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "study_options.hpp"
#include "tune_text.hpp"

namespace gridwright::cli {
namespace {

/// A row for the baseline and one for the tuned settings, on each part of the jobs.
std::string tune_csv(const Datum& result) {
  Datum rows = Datum::list();
  for (const std::string_view side : {"baseline", "tuned"}) {
    for (const std::string_view part : {"train", "test"}) {
      if (result[side][part].is_null()) continue;
      Datum row;
      row.set("settings", side).set("part", part).merge(result[side == "tuned" ? "best" : "present"]);
      rows.push_back(row.merge(metrics_of(result[side][part])));
    }
  }
  return to_csv(rows);
}

void run_tune(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const TuneRequest request = tune_request_of(arguments);
  const std::unique_ptr<Executor> executor = executor_of(arguments);
  wants_report(arguments);
  keep_memory_between_runs();
  ProgressLine progress;
  const Datum result = tune(request, *executor, terminal_watch(progress, "evaluation"));
  progress.wipe();
  if (!executor->is_leader()) return;
  const auto report = [&] {
    write_report("tune", arguments, [&](const ReportOptions& page) {
      Settings scenario = request.scenario;
      return report_html({{.summary = Datum(result).set("seed", Scope(scenario).integer("seed"))}}, page);
    });
  };
  report_and_print(report, [&] {
    print(format == Format::json ? to_json(result) : (format == Format::csv ? tune_csv(result) : tune_text(result)));
  });
  if (const std::string failure = tune_failure(result); !failure.empty()) throw std::runtime_error(failure);
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .summary = "Search for better settings, and test them on jobs that the search never saw",
          .inputs = "INPUT...",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_report_options(with_scenario_options({
              {"vary", "KEY=VALUES", "LOW..HIGH, LOW..HIGH:log or A,B,C; by default the priority weights", true},
              {"minimize", "METRIC", "A figure of the summary, or a varied key"},
              {"maximize", "METRIC", "The same, where more is better"},
              {"require", "BOUND", "Such as 'p95_wait<=4h', or against the baseline 'max_wait<=1.5x'", true},
              {"evaluations", "N", "How many candidates to try; 500 by default"},
              {"time", "DURATION", "Or how long to search"},
              {"train", "SHARE", "The earlier part of the jobs to search on; 0.5 by default, and 1 for no test"},
              {"slices", "N", "Also score each candidate on this many slices of that part; 4 by default"},
              {"seeds", "N", "Runs of the test, to tell a gain from noise; 10 by default"},
              audit_runs_option,
              threads_option,
              {"out", "DIR", "Write summary.json and the tuned scenario.toml there"},
              format_option,
          })),
          .example = "gridwright tune examples/cluster.swf --minimize mean_bounded_slowdown --require 'max_wait<=1.5x'",
          .run = run_tune};
}

}  // namespace gridwright::cli
