#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// Whether text is XML with a `platform` element.
bool is_simgrid_platform(std::string_view head);

/// Reads a platform file of SimGrid. Whatever would change a run and is not supported is refused by name, with its
/// line; what cannot change one is named in `ignored`. Entities are never expanded. Throws InputError.
Platform read_simgrid_platform(const std::string& path, std::vector<std::string>& ignored);

/// Opens a profile, by the name that a platform gives it.
using ProfileOpener = std::function<Input(std::string_view name)>;

Platform read_simgrid_platform(Input& input, const ProfileOpener& open_profile, std::vector<std::string>& ignored);

}  // namespace gridwright
