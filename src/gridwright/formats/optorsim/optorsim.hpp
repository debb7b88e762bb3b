#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gridwright/formats/input.hpp>

namespace gridwright {

/// A setting of a scenario, and the place in another program's files that gives it.
struct TranslatedSetting {
  std::vector<std::string> key;
  std::vector<std::string> values;
  Place place;
};

/// Whether a file on the disk is an OptorSim parameter file.
bool is_optorsim_file(const std::string& path);

/// The scenario that a parameter file describes. `open` is given each path that it names. Throws InputError.
std::vector<TranslatedSetting> read_optorsim(Input& parameters, const std::function<Input(const std::string&)>& open);

}  // namespace gridwright
