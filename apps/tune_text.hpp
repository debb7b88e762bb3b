#pragma once

#include <string>

#include <gridwright/core/datum.hpp>

namespace gridwright::cli {

/// What tuning found, for people: the verdict, the figures, who gains and loses, and the lines to paste.
std::string tune_text(const Datum& result);

}  // namespace gridwright::cli
