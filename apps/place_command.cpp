#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/options/placement_options.hpp>

#include "executor_options.hpp"
#include "placement_text.hpp"
#include "printing.hpp"
#include "progress_line.hpp"
#include "report_options.hpp"
#include "volume_text.hpp"

namespace gridwright::cli {
namespace {

Datum run_with_progress(PlaceRequest request, Executor& executor) {
  ProgressLine progress;
  // While the input is read there is no best answer to print, so Ctrl-C should still end the program.
  request.on_start = [&] { request.settings.interrupted = &catch_interruption(); };
  request.on_notices = print_notices;
  request.on_progress = [&](Method method, const Milestone& now) {
    if (!progress.is_due()) return;
    progress.show(fmt::format("{}: {:.1f} s, {}, best {}", name_of(method), now.elapsed,
                              format_count(now.evaluations, "evaluation"),
                              now.score.violation > 0 ? "not yet feasible" : format_cost(now.score.cost)));
  };
  return place_file(request, executor);
}

void run_place(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::unique_ptr<Executor> executor = executor_of(arguments);
  wants_report(arguments);
  const PlaceRequest request = place_request_of(arguments);
  const Datum result = run_with_progress(request, *executor);
  if (result.is_null()) return;
  write_report("place", arguments, [&](const ReportOptions& page) {
    return report_html({{.summary = Datum(result).set("seed", request.settings.search.seed)}}, page);
  });
  if (format == Format::json) return print(to_json(result));
  if (format == Format::table) return print(result["pools"].is_null() ? placement_text(result) : volumes_text(result));
  print(result["methods"].is_null() ? assignment_csv(result) : to_csv(result["methods"]));
}

std::vector<Option> all_options() {
  std::vector<Option> options = placement_options();
  options.push_back(format_option);
  return options;
}

}  // namespace

Command place_command() {
  return {.name = "place",
          .summary = "Place modules, tasks or a workflow on processors, or volumes on pools",
          .inputs = "FILE",
          .inputs_help = "A problem as JSON, a CSV matrix of costs, a WfFormat workflow, volumes, or numbers with --as",
          .options = with_report_options(all_options()),
          .example = "gridwright place examples/placement/solver.json --time 0.5s",
          .run = run_place};
}

}  // namespace gridwright::cli
