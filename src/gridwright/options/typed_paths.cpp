#include <algorithm>
#include <filesystem>

#include <gridwright/options/typed_paths.hpp>

namespace gridwright {

std::string_view with_typed_path(std::string_view message, const Arguments& arguments) {
  std::error_code missing;
  const std::string here = (std::filesystem::current_path(missing) / "").string();
  const auto is_whole = [&](std::string_view path) { return path.starts_with(here); };
  return is_whole(message) && std::ranges::none_of(arguments.inputs, is_whole) ? message.substr(here.size()) : message;
}

}  // namespace gridwright
