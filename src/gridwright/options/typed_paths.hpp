#pragma once

#include <string_view>

#include <gridwright/options/arguments.hpp>

namespace gridwright {

/// Settings hold whole paths. This has a message name its file from the current folder, unless a whole path was typed.
std::string_view with_typed_path(std::string_view message, const Arguments& arguments);

}  // namespace gridwright
