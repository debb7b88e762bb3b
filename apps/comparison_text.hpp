#pragma once

#include <string>

#include <gridwright/core/datum.hpp>

namespace gridwright::cli {

/// Logged, baseline and changed figures side by side, and who gains and loses.
std::string comparison_text(const Datum& comparison, const Datum& changed_summary);

/// A sentence on how far the replay named `subject` can be trusted; empty if there is no log to match.
std::string match_text(const Datum& match, std::string_view subject);

}  // namespace gridwright::cli
