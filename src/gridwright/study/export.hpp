#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridwright/core/settings.hpp>
#include <gridwright/formats/output.hpp>
#include <gridwright/model/log.hpp>

// Jobs in the formats of other tools. Each function returns notices of what the format could not hold, and throws
// InputError before it writes anything.
namespace gridwright {

enum class ExportFormat : std::uint8_t { swf, batsim };

/// The jobs that a scenario's workload reads and generates, as they stand.
std::vector<std::string> export_jobs(Settings& settings, ExportFormat format, Output& output);

/// The same into a file, which appears whole and may not be one of the inputs.
std::vector<std::string> export_jobs(Settings& settings, ExportFormat format, const std::string& path);

/// The Standard Workload Format, version 2.2.
std::vector<std::string> write_swf(const Log& log, Output& output);

/// A schedule as Batsim's `jobs.csv`, which evalys reads.
std::vector<std::string> write_batsim_jobs(const Log& log, Output& output);

}  // namespace gridwright
