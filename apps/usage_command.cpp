#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/usage_study.hpp>
#include <gridwright/study/workload.hpp>

#include "command.hpp"
#include "printing.hpp"
#include "report_options.hpp"
#include "scenario_options.hpp"
#include "usage_text.hpp"

namespace gridwright::cli {
namespace {

/// Each is named after a column of the job table.
constexpr auto name_options = std::to_array<Option>({
    {"user", "NAME,...", "Keep the jobs of these users", true},
    {"group", "NAME,...", "Keep the jobs of these groups", true},
    {"account", "NAME,...", "Keep the jobs of these accounts or projects", true},
    {"queue", "NAME,...", "Keep the jobs of these queues or partitions", true},
    {"qos", "NAME,...", "Keep the jobs with these qualities of service", true},
    {"cluster", "NAME,...", "Keep the jobs of these clusters", true},
});

/// An option's value. An empty one, as from an unset shell variable, must not pass for the default.
std::string given(const Arguments& arguments, std::string_view option) {
  const std::string value(trim(arguments.value(option).value_or("")));
  if (arguments.has(option) && value.empty()) throw InputError("--{} is empty; give a value, or leave it out", option);
  return value;
}

UsageRequest request_of(const Arguments& arguments) {
  Settings settings(scenario_declaration());
  apply_log_options(arguments, settings);
  UsageRequest request{
      .logs = arguments.inputs,
      .reading = read_options(Scope(settings)),
      .from = given(arguments, "from"),
      .to = given(arguments, "to"),
      .by = arguments.items("by"),
      .filter = given(arguments, "filter"),
      .charge = static_cast<ChargeRule>(arguments.choice("charge", {"higher", "allocated", "cpu", "billing"})),
      .rates_file = given(arguments, "rates"),
      .sort = given(arguments, "sort"),
      .is_reported = wants_report(arguments)};
  print_notices(check_settings_were_used(settings));
  for (const Option& option : name_options) {
    if (!given(arguments, option.name).empty()) request.only.emplace(option.name, arguments.items(option.name));
  }
  if (const std::string top = given(arguments, "top"); !top.empty()) {
    const std::int64_t count = parse_integer(top).value_or(0);
    if (count < 1) throw InputError("--top: {} is not a whole number above 0", quote(top));
    request.top = count;
  }
  if (arguments.has("allocations") && request.rates_file.empty()) throw InputError("--allocations needs --rates");
  return request;
}

void print_json(const UsageStudy& study) {
  Datum rest = Datum().set("total", study.total());
  if (Datum others = study.others(); !others.is_null()) rest.set("others", std::move(others));
  if (Datum allocations = study.allocations(); !allocations.items().empty())
    rest.set("allocations", std::move(allocations));
  rest.set("overruns", study.overruns()).merge(study.terms());
  Output output(stdout, "standard output");
  write_json_rows(study.size(), [&](std::size_t row) { return study.row(row); }, rest, output);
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
  const UsageStudy study(request_of(arguments));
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
      {"from", "DATE", "Count from this moment: 2025-03-01T12:00, 2025-03, 2025 or 2013/3/15/0:0"},
      {"to", "DATE", "Count up to this moment, which is left out"},
      {"by", "KEY,...",
       "user (the default), group, account, queue, qos, cluster, site, state, size, day, week, month, quarter, year or "
       "job",
       true},
      {"charge", "RULE", "allocated, cpu, billing, or by default the higher of allocated and cpu"},
      {"rates", "FILE", "Prices and allocations, in TOML"},
      {"allocations", "", "Show only what is left of the allocations"},
      {"sort", "FIGURE",
       "Highest first, by jobs, wall, core, cpu, gpu, charged, excess, wasted, efficiency, cost, ..."},
      {"top", "N", "Keep the first N rows; by default of the cost, or else the charge"},
  };
  options.insert(options.end(), name_options.begin(), name_options.end());
  options.push_back({"filter", "CONDITION", "Keep the jobs that match, such as 'state = failed and cores >= 64'"});
  options.push_back(format_option);
  for (const Option& option : with_log_options({})) options.push_back(option);
  return {
      .name = "usage",
      .summary = "Report who used what, and bill it",
      .inputs = "LOG",
      .inputs_help = "Logs of LSF, Slurm, PBS, Grid Engine or Maui, job tables, or folders of them",
      .options = with_report_options(std::move(options)),
      .example = "gridwright usage examples/usage/cluster.sacct --by account,month --rates examples/usage/rates.toml",
      .run = usage};
}

}  // namespace gridwright::cli
