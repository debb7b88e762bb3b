#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/export.hpp>

#include "command.hpp"
#include "printing.hpp"

namespace gridwright::cli {
namespace {

void run_export(const Arguments& arguments) {
  if (!arguments.has("as")) throw InputError("export needs --as swf or --as batsim");
  const auto format = static_cast<ExportFormat>(arguments.choice("as", {"swf", "batsim"}));
  Settings settings = scenario_of(arguments);
  if (const std::optional<std::string> path = arguments.value("out"); path && *path != "-")
    return print_notices(export_jobs(settings, format, *path));
  Output output(stdout, "standard output");
  print_notices(export_jobs(settings, format, output));
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write jobs as SWF, or a schedule as Batsim's CSV for evalys",
          .inputs = "INPUT...",
          .inputs_help = "Logs, job tables, a folder that --out wrote, or a scenario for its jobs",
          .options = with_log_options({
              {"as", "swf|batsim", "The format to write"},
              {"cores", "N", "The machine's size; by default what the input states"},
              {"out", "FILE", "Where to write; by default -, which is standard output"},
          }),
          .example = "gridwright export examples/slurm/jobs.sacct --as swf --out jobs.swf",
          .run = run_export};
}

}  // namespace gridwright::cli
