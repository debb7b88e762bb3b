#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/sweep/sweep.hpp>

#include "executor_options.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "study_options.hpp"
#include "sweep_text.hpp"

namespace gridwright::cli {
namespace {

void run_sweep(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  if (arguments.has("show") && format != Format::table)
    throw InputError("--show is for the table; CSV and JSON have every metric");
  const SweepRequest request = sweep_request_of(arguments);
  const std::unique_ptr<Executor> executor = executor_of(arguments);
  if (wants_report(arguments))
    check_sweep_can_be_reported(
        count_combinations(read_axes(request.vary, request.scenario.declaration(), Grain::coarse)));
  keep_memory_between_runs();
  ProgressLine progress;
  const std::optional<SweepResult> result = sweep(request, *executor, terminal_watch(progress, "run"));
  progress.wipe();
  if (!result) return;

  const auto report = [&] {
    write_report("sweep", arguments, [&](const ReportOptions& page) { return sweep_report_html(*result, page); });
  };
  report_and_print(report, [&] {
    Output output(stdout, "standard output");
    if (format == Format::json) result->write_json(output);
    if (format == Format::csv) result->write_csv(output);
    if (format == Format::table) print(sweep_text(*result));
  });
  if (const std::string failure = sweep_failure(*result); !failure.empty()) throw std::runtime_error(failure);
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .summary = "Simulate every combination of some settings, and rank them",
          .inputs = "INPUT...",
          .inputs_help = "A scenario (.toml), or logs and job tables; - is standard input",
          .options = with_report_options(with_scenario_options({
              {"vary", "KEY=VALUES", "A,B,C or LOW..HIGH, which may end in :STEP, :xFACTOR or :log", true},
              {"seeds", "N", "Run each combination with this many seeds, to tell effects from noise; 1 by default"},
              {"minimize", "METRIC", "Rank by this, the lowest first; for a replay, mean_wait by default"},
              {"maximize", "METRIC", "Or the highest first"},
              {"show", "METRIC,...", "The table's other columns", true},
              audit_runs_option,
              threads_option,
              {"out", "DIR", "Keep each run there, resume from it, and write runs.csv and summary.json"},
              format_option,
          })),
          .example = "gridwright sweep examples/cluster.swf --vary scheduler.policy=fcfs,easy,conservative --seeds 10",
          .run = run_sweep};
}

}  // namespace gridwright::cli
