#include <array>
#include <span>

#include <gridwright/core/text.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {
namespace {

/// An option that is short for one `--set`.
struct Shorthand {
  Option option;
  std::string_view key;
};

constexpr auto log_shorthands = std::to_array<Shorthand>({
    {{"tz", "ZONE", "The time zone of dates that name none, and of the calendar; UTC by default"}, "tz"},
    {{"columns", "A,B,...", "The columns of a log that has no header"}, "workload.columns"},
    {{"skip-bad", "", "Count damaged records and go on"}, "workload.skip_bad"},
});

constexpr auto scenario_shorthands = std::to_array<Shorthand>({
    {{"policy", "NAME", "fcfs, easy, conservative, maui or slurm; by default that of --config, else easy"},
     "scheduler.policy"},
    {{"cores", "N", "The machine's size; by default what the log states, else its peak use"}, "cores"},
    {{"from", "DATE", "Measure the jobs submitted from this date, or time on the log's clock such as 7d"},
     "workload.from"},
    {{"to", "DATE", "Up to this one, which is left out"}, "workload.to"},
    {{"filter", "CONDITION", "Keep the jobs that match, such as 'user = alice and cores >= 64'"}, "workload.filter"},
    {seed_option, "seed"},
});

constexpr Option config_option{
    "config", "FILE", "A file of the scheduler's own configuration, such as slurm.conf; once for each file", true};
constexpr Option set_option{"set", "KEY=VALUE", "Change a setting; 'gridwright settings' lists them", true};

std::vector<Option> with(std::span<const Shorthand> shorthands, std::vector<Option> more) {
  for (const Shorthand& shorthand : shorthands) more.push_back(shorthand.option);
  return more;
}

void apply(std::span<const Shorthand> shorthands, const Arguments& arguments, Settings& settings) {
  for (const auto& [option, key] : shorthands) {
    const std::optional<std::string> value = arguments.value(option.name);
    if (value) settings.set(key, option.value.empty() ? "true" : *value, {fmt::format("--{}", option.name)});
  }
}

}  // namespace

std::vector<Option> with_log_options(std::vector<Option> more) {
  more.push_back(set_option);
  return with(log_shorthands, std::move(more));
}

std::vector<Option> with_scenario_options(std::vector<Option> more) {
  more.push_back(config_option);
  return with_log_options(with(scenario_shorthands, std::move(more)));
}

std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments) {
  std::vector<std::pair<std::string, std::string>> assignments;
  for (const std::string& assignment : arguments.values(set_option.name)) {
    const std::size_t sign = assignment.find('=');
    if (sign == std::string::npos) throw InputError("--set {} lacks a value; write KEY=VALUE", quote(assignment));
    assignments.emplace_back(assignment.substr(0, sign), trim(std::string_view(assignment).substr(sign + 1)));
  }
  return assignments;
}

void apply_log_options(const Arguments& arguments, Settings& settings) {
  apply(log_shorthands, arguments, settings);
  for (const auto& [key, value] : assignments_of(arguments)) settings.set(key, value, {"--set"});
}

Settings scenario_of(const Arguments& arguments) {
  Settings settings = read_scenario(arguments.inputs, *arguments.declaration);
  if (arguments.has(config_option.name))
    settings.at("config_files", {"--config"}).assign(arguments.values(config_option.name), {"--config"});
  apply(scenario_shorthands, arguments, settings);
  apply_log_options(arguments, settings);
  return settings;
}

std::optional<Settings> baseline_of(const Arguments& arguments) {
  Arguments unchanged = arguments;
  const auto is_change = [](std::string_view assignment) { return is_a_change(trim(take_until(assignment, '='))); };
  if (std::erase_if(unchanged.options[std::string(set_option.name)], is_change) == 0) return {};
  return scenario_of(unchanged);
}

}  // namespace gridwright
