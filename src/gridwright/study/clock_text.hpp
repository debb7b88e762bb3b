#pragma once

#include <cmath>
#include <string>

#include <fmt/core.h>

namespace gridwright {

/// `H:MM:SS`, to the nearest second.
inline std::string clock_text(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace gridwright
