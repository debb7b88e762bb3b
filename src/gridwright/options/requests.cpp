#include <limits>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

/// An option's value. An empty one, as from an unset shell variable, must not pass for the default.
std::string given(const Arguments& arguments, std::string_view option) {
  const std::string value(trim(arguments.value(option).value_or("")));
  if (arguments.has(option) && value.empty()) throw InputError("--{} is empty; give a value, or leave it out", option);
  return value;
}

/// For a command whose inputs are all logs.
Settings log_settings_of(const Arguments& arguments) {
  Settings settings(*arguments.declaration);
  apply_log_options(arguments, settings);
  const bool has_jobs_in_memory = !settings.declaration().member("workload")->member("file")->supplied.empty();
  if (has_jobs_in_memory) {
    settings.at("workload.file", {"the inputs"}).assign(arguments.inputs, {"the inputs"});
    static_cast<void>(Scope(settings).table("workload").list("file"));
  }
  return settings;
}

Criterion objective_of(const Arguments& arguments) {
  const bool is_maximized = arguments.has("maximize");
  if (is_maximized && arguments.has("minimize")) throw InputError("give --minimize or --maximize, not both");
  return {std::string(trim(arguments.value(is_maximized ? "maximize" : "minimize").value_or(""))), is_maximized};
}

}  // namespace

SimulateOptions simulate_options_of(const Arguments& arguments, std::size_t usual_seeds) {
  constexpr std::size_t most_seeds = 1000;
  SimulateOptions options{.by = arguments.items("by"),
                          .seeds = count_option(arguments, "seeds", usual_seeds, 1, most_seeds),
                          .is_audited = arguments.has("audit"),
                          .folder = arguments.value("out")};
  for (std::string& key : options.by) key = grouping_key(key);
  if (options.seeds > 0) options.baseline = baseline_of(arguments);
  if (!options.baseline && arguments.has("seeds"))
    throw InputError(
        "--seeds compares a change with the baseline; make one with --set, or for the spread of one scenario use "
        "'gridwright sweep --seeds'");
  return options;
}

UsageRequest usage_request_of(const Arguments& arguments, std::vector<std::string>& notices) {
  Settings settings = log_settings_of(arguments);
  UsageRequest request{
      .logs = arguments.inputs,
      .in_memory = jobs_in_memory(Scope(settings)),
      .reading = read_options(Scope(settings)),
      .from = given(arguments, "from"),
      .to = given(arguments, "to"),
      .by = arguments.items("by"),
      .filter = given(arguments, "filter"),
      .charge = static_cast<ChargeRule>(arguments.choice("charge", {"higher", "allocated", "cpu", "billing"})),
      .rates_file = given(arguments, "rates"),
      .sort = given(arguments, "sort")};
  notices = check_settings_were_used(settings);
  for (const Option& option : usage_name_options) {
    if (!given(arguments, option.name).empty()) request.only.emplace(option.name, arguments.items(option.name));
  }
  if (arguments.has("top")) request.top = count_option(arguments, "top", 0);
  if (arguments.has("allocations") && request.rates_file.empty()) throw InputError("--allocations needs --rates");
  return request;
}

Log whole_log_of(const Arguments& arguments) {
  Settings settings = log_settings_of(arguments);
  ReadOptions options = read_options(Scope(settings));
  options.wanted.name = options.wanted.hosts = true;
  static_cast<void>(check_settings_were_used(settings));
  std::optional<Log> in_memory = jobs_in_memory(Scope(settings));
  return in_memory ? std::move(*in_memory) : read_logs(arguments.inputs, options);
}

SweepRequest sweep_request_of(const Arguments& arguments) {
  return {.scenario = scenario_of(arguments),
          .vary = arguments.values("vary"),
          .seeds = count_option(arguments, "seeds", 1),
          .objective = objective_of(arguments),
          .shown = arguments.items("show"),
          .is_audited = arguments.has("audit"),
          .folder = arguments.value("out")};
}

TuneRequest tune_request_of(const Arguments& arguments) {
  TuneRequest request{.scenario = scenario_of(arguments),
                      .vary = arguments.values("vary"),
                      .objective = objective_of(arguments),
                      .require = arguments.items("require"),
                      .evaluations = count_option(arguments, "evaluations", 0, 1, 1'000'000),
                      .is_audited = arguments.has("audit"),
                      .folder = arguments.value("out")};
  constexpr double above_0 = std::numeric_limits<double>::min();
  if (const auto time =
          quantity_option(arguments, "time", parse_duration, "a duration above 0, such as 90s or 2h", above_0, forever))
    request.time = *time;
  if (const auto share = quantity_option(arguments, "train", parse_share,
                                         "a share above 0 and up to 1, such as 0.5 or 70%", above_0, 1))
    request.train = *share;
  request.slices = count_option(arguments, "slices", request.slices, 0, 100);
  request.seeds = count_option(arguments, "seeds", request.seeds, 2, 1000);
  return request;
}

std::string sweep_failure(const SweepResult& result) {
  if (result.failures() == 0) return {};
  return fmt::format("{} failed, the first with: {}", format_count(result.failures(), "run"),
                     printable(result.first_error()));
}

std::string tune_failure(const Datum& result) {
  if (result["verdict"].text() != "infeasible") return {};
  return "no settings were found that meet the requirements without losing work";
}

}  // namespace gridwright
