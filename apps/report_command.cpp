#include <gridwright/report/html.hpp>

#include "command.hpp"
#include "printing.hpp"
#include "report_options.hpp"

namespace gridwright::cli {
namespace {

void report(const Arguments& arguments) {
  const std::string path = arguments.value("out").value_or("report.html");
  check_report_can_be_saved(path);
  save_report(path, report_of_folders(arguments.inputs, {.is_anonymous = arguments.has(anonymize_option.name)}));
  print_notices({{"wrote " + path}});
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Make one HTML page of a result, or of several side by side",
          .inputs = "DIR...",
          .inputs_help = "Folders that --out wrote; the first is the baseline",
          .options = {{"out", "FILE", "Where to write the page; report.html by default"}, anonymize_option},
          .example = "gridwright simulate examples/cluster.swf --out easy && gridwright report easy --out easy.html",
          .run = report};
}

}  // namespace gridwright::cli
