#pragma once

#include <string>

#include <gridwright/study/sweep/sweep_result.hpp>

namespace gridwright::cli {

/// The baseline and the best combinations, for people.
std::string sweep_text(const SweepResult& result);

}  // namespace gridwright::cli
