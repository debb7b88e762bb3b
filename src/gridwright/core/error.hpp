#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace gridwright {

/// Where a piece of input came from: a file and line, or an option such as `--set`.
struct Place {
  std::string source;
  std::size_t line = 0;  ///< From 1; 0 if the source has no lines.

  /// "source:line: message", without the parts that are not known.
  [[nodiscard]] std::string locate(std::string_view message) const;
};

/// A fault that the user can mend. The message names the offending text and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}

  template <class... Args>
  InputError(const Place& place, fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(place.locate(fmt::format(message, std::forward<Args>(args)...))) {}
};

}  // namespace gridwright
