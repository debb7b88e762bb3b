#pragma once

#include <span>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>

namespace gridwright::cli {

/// Logged, baseline and changed figures side by side, and who gains and loses: every group of `keys`, or without any
/// the few that stand out. The summary is the changed run's, with its `comparison`.
std::string comparison_text(const Datum& summary, std::span<const std::string> keys);

/// A sentence on how far the replay named `subject` can be trusted; empty if there is no log to match.
std::string match_text(const Datum& match, std::string_view subject);

/// Adds cells for a change, its noise, and a word if the one is within the other.
void add_change(std::vector<std::string>& cells, std::string_view key, const Datum& difference, const Datum& noise);

/// The few groups at each end whose change is beyond the noise.
std::string gains_text(const Datum& comparison);

}  // namespace gridwright::cli
