#pragma once

#include <string>
#include <string_view>

#include <gridwright/study/usage/usage_study.hpp>

// Usage for people: hours, and no column that has nothing to say.
namespace gridwright::cli {

/// The figure that the rows are sorted by is always shown.
std::string usage_text(const UsageStudy& study, std::string_view sorted_by);

std::string allocations_text(const Datum& allocations, const Datum& terms);

}  // namespace gridwright::cli
