#pragma once

#include <array>

#include <gridwright/options/arguments.hpp>
#include <gridwright/study/simulate.hpp>
#include <gridwright/study/sweep/sweep.hpp>
#include <gridwright/study/tune/tune.hpp>
#include <gridwright/study/usage/usage_study.hpp>

// From a command's arguments to the call that carries it out. Each throws InputError.
namespace gridwright {

/// Without `--seeds`, what `--set` changes is compared with the baseline over `usual_seeds`, unless that is 0.
SimulateOptions simulate_options_of(const Arguments& arguments, std::size_t usual_seeds);

/// Each is named after a column of the job table.
inline constexpr auto usage_name_options = std::to_array<Option>({
    {"user", "NAME,...", "Keep the jobs of these users", true},
    {"group", "NAME,...", "Keep the jobs of these groups", true},
    {"account", "NAME,...", "Keep the jobs of these accounts or projects", true},
    {"queue", "NAME,...", "Keep the jobs of these queues or partitions", true},
    {"qos", "NAME,...", "Keep the jobs with these qualities of service", true},
    {"cluster", "NAME,...", "Keep the jobs of these clusters", true},
});

UsageRequest usage_request_of(const Arguments& arguments, std::vector<std::string>& notices);

/// The inputs, with every column that they have.
Log whole_log_of(const Arguments& arguments);

SweepRequest sweep_request_of(const Arguments& arguments);
TuneRequest tune_request_of(const Arguments& arguments);

/// Why a study that gave a result has still failed; empty if it has not.
std::string sweep_failure(const SweepResult& result);
std::string tune_failure(const Datum& result);

}  // namespace gridwright
