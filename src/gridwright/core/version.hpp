#pragma once

#include <string_view>

namespace gridwright {

std::string_view version();

}  // namespace gridwright
