#pragma once

#include <string>

#include <gridwright/study/result_files.hpp>
#include <gridwright/study/sweep/variants.hpp>

namespace gridwright {

/// A hash of the program's version, the settings, the axes and what the input files hold, wherever they now lie.
std::string fingerprint(const Variants& variants);

/// The files that the scenario or an axis names.
std::vector<std::string> input_paths(const Variants& variants, WithScenario with = WithScenario::if_changed);

}  // namespace gridwright
