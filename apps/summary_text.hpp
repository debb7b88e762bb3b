#pragma once

#include <span>
#include <string>

#include <gridwright/formats/figures.hpp>

namespace gridwright::cli {

/// A simulation's summary for people, with its breakdowns by `keys`.
std::string summary_text(const Datum& summary, std::span<const std::string> keys);

/// "8 never ran, 3 too wide"
std::string counts_text(const Datum& counts);

}  // namespace gridwright::cli
