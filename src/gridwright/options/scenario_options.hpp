#pragma once

#include <vector>

#include <gridwright/core/settings.hpp>
#include <gridwright/options/arguments.hpp>

namespace gridwright {

/// The options of every command that reads logs, followed by `more`.
std::vector<Option> with_log_options(std::vector<Option> more);

/// The options of every command that simulates, followed by `more`.
std::vector<Option> with_scenario_options(std::vector<Option> more);

/// The key and value of each `--set`.
std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments);

/// Applies `--set` and the options of `with_log_options`.
void apply_log_options(const Arguments& arguments, Settings& settings);

/// The scenario that a simulating command's inputs and options give together.
Settings scenario_of(const Arguments& arguments);

/// The same without the `--set` options that change the site or its jobs; nothing if there are none.
std::optional<Settings> baseline_of(const Arguments& arguments);

}  // namespace gridwright
