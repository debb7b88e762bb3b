#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/log_folder.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/formats/result_folder.hpp>

namespace gridwright {

namespace fs = std::filesystem;

void list_folder(const fs::path& folder, std::vector<std::string>& files, std::vector<std::string>& notices) {
  check_path_is_allowed(folder.string());
  const Datum summary = summary_in(folder.string());
  std::error_code fault;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, fault), {});
  if (fault) throw InputError(Place{printable(folder.string())}, "cannot read it: {}", fault.message());
  std::ranges::sort(entries, natural_less, [](const fs::directory_entry& entry) { return entry.path().string(); });
  std::erase_if(entries, [](const auto& entry) { return entry.path().filename().string().starts_with('.'); });
  const auto note = [&](const fs::path& path, std::string_view remark) {
    notices.push_back(Place{printable(path.string())}.locate(std::string(remark)));
  };
  if (!summary.is_null()) {
    if (entries.size() > summary["files"].items().size() + 1)
      note(folder, "this is a simulation's result, so only its jobs.csv is read");
    return files.push_back((folder / "jobs.csv").string());
  }
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_directory(fault)) {
      if (entry.is_symlink(fault)) {
        note(entry.path(), "passed over, as it is a link to a folder; name it to have it read");
      } else if (!summary_in(entry.path().string()).is_null()) {
        note(entry.path(), "passed over, as it is a simulation's result; name it to have it read");
      } else {
        list_folder(entry.path(), files, notices);
      }
    } else if (entry.is_regular_file(fault)) {
      files.push_back(entry.path().string());
    }
  }
}

}  // namespace gridwright
