#pragma once

#include <string>

#include <gridwright/core/datum.hpp>

// Volumes on pools, for people.
namespace gridwright::cli {

/// A result of `place`.
std::string volumes_text(const Datum& result);

/// A summary of `simulate`.
std::string volume_simulation_text(const Datum& summary);

}  // namespace gridwright::cli
