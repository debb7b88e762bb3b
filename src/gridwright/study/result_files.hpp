#pragma once

#include <string>

#include <gridwright/core/settings.hpp>
#include <gridwright/study/result.hpp>

namespace gridwright {

/// A result's own scenario.toml may be run again in place, as that writes the same settings back.
enum class WithScenario : std::uint8_t { if_changed, always };

/// The files that the scenario names, and its own.
std::vector<std::string> inputs_of(const Settings& settings, WithScenario with = WithScenario::if_changed);

/// Throws InputError at once if `save_result` would refuse the folder.
void check_result_can_be_saved(const std::string& folder, const Settings& settings);

/// `jobs.csv`, the `scenario.toml` that repeats the run, and the model's own tables. They refer to both arguments.
std::vector<ResultFile> result_files(const Settings& settings, const Result& result);

/// Writes those and `summary.json`.
void save_result(const std::string& folder, const Settings& settings, const Result& result);

}  // namespace gridwright
