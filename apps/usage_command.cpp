#include <gridwright/core/lists.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/usage/usage_study.hpp>

#include "command.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "usage_text.hpp"

namespace gridwright::cli {
namespace {

void print_json(const UsageStudy& study) {
  Output output(stdout, "standard output");
  write_json_rows(study.size(), [&](std::size_t row) { return study.row(row); }, study.overview(), output);
}

void print_csv(const UsageStudy& study) {
  Datum columns;
  for (const std::string& label : study.labels()) columns.set(label, {});
  Output output(stdout, "standard output");
  write_csv_rows(study.size(), [&](std::size_t row) { return study.row(row); }, columns.merge(study.total()), output);
}

void print_allocations(const UsageStudy& study, Format format) {
  const Datum allocations = study.allocations();
  if (allocations.items().empty()) throw InputError("--allocations: the rates file has no [[allocation]]");
  if (format == Format::csv) return print(to_csv(allocations));
  print(format == Format::json ? to_json(Datum().set("allocations", allocations).merge(study.terms()))
                               : allocations_text(allocations, study.terms()));
}

void usage(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  std::vector<std::string> notices;
  UsageRequest request = usage_request_of(arguments, notices);
  request.is_reported = wants_report(arguments);
  print_notices(notices);
  const UsageStudy study(request);
  write_report("usage", arguments, [&](const ReportOptions& options) { return usage_report_html(study, options); });
  if (arguments.has("allocations")) {
    print_allocations(study, format);
  } else if (format == Format::table) {
    print(usage_text(study, arguments.value("sort").value_or("")));
  } else {
    format == Format::json ? print_json(study) : print_csv(study);
  }
  print_notices(study.notices());
}

}  // namespace

Command usage_command() {
  std::vector<Option> options{
      {"from", "DATE", "Count from this date, such as 2025-03 or 2025-03-01T12:00, or time on the log's clock"},
      {"to", "DATE", "Up to this one, which is left out"},
      {"by", "KEY,...",
       "user (the default), group, account, queue, qos, cluster, site, state, size, day, week, month, quarter, year or "
       "job",
       true},
      {"charge", "higher|allocated|cpu|billing", "What a run pays for; by default the higher of allocated and cpu"},
      {"rates", "FILE", "Prices and allocations, in TOML"},
      {"allocations", "", "Show only what is left of the allocations"},
      {"sort", "FIGURE",
       "Highest first, by jobs, wall, core, cpu, gpu, charged, excess, wasted, efficiency, cost, ..."},
      {"top", "N", "Keep the first N rows; by default of the cost, or else the charge"},
  };
  append_all(options, usage_name_options);
  options.push_back({"filter", "CONDITION", "Keep the jobs that match, such as 'user = alice and cores >= 64'"});
  options.push_back(format_option);
  return {
      .name = "usage",
      .summary = "Report who used what, and bill it",
      .inputs = "LOG...",
      .inputs_help = "Logs of LSF, Slurm, PBS, Grid Engine or Maui, job tables, or folders of them",
      .options = with_report_options(with_log_options(std::move(options))),
      .example = "gridwright usage examples/usage/cluster.sacct --by account,month --rates examples/usage/rates.toml",
      .run = usage};
}

}  // namespace gridwright::cli
