#include <algorithm>
#include <filesystem>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/paths.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;

/// Empty if files are not confined.
fs::path& confining_folder() {
  static fs::path folder;
  return folder;
}

}  // namespace

void confine_files_to(const std::string& folder) { confining_folder() = fs::canonical(folder); }

void check_path_is_allowed(const std::string& path) {
  const fs::path& folder = confining_folder();
  if (folder.empty()) return;
  std::error_code fault;
  const fs::path real = fs::weakly_canonical(folder / path, fault);
  const bool names_a_file = !fault && path != "-" && path.find('\0') == std::string::npos;
  if (names_a_file && std::ranges::mismatch(folder, real).in1 == folder.end()) return;
  throw InputError(Place{printable(path)},
                   "this is outside the folder that the modeller was started in; move it there, or start the modeller "
                   "in a folder that holds it");
}

std::string path_from(const std::string& folder, const std::string& path) {
  if (path == "-") return path;
  std::error_code fault;
  const fs::path whole = fs::absolute(path);
  const fs::path between = fs::relative(whole.parent_path(), folder, fault);
  if (fault) return path;
  const std::string relative = (between / whole.filename()).lexically_normal().string();
  return relative == "-" ? "./-" : relative;
}

}  // namespace gridwright
