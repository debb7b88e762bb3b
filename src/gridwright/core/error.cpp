#include <gridwright/core/error.hpp>

namespace gridwright {

std::string Place::locate(std::string_view message) const {
  if (source.empty()) return std::string(message);
  return line == 0 ? fmt::format("{}: {}", source, message) : fmt::format("{}:{}: {}", source, line, message);
}

}  // namespace gridwright
