#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <thread>

#include <dirent.h>
#include <sys/file.h>
#include <unistd.h>

#include <gridwright/core/datum_list.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/held_signals.hpp>
#include <gridwright/formats/result_folder.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view summary_name = "summary.json";

/// Says which files are `old` and which are `new`, from when every draft is complete until all have their names.
constexpr std::string_view swap_name = ".gridwright-swap.json";

/// Keeps two runs from swapping files in one folder at once, where the file system has locks.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : folder_(opendir(folder.c_str()), closedir) {
    // Whoever holds it for longer is not swapping, such as a script that runs under flock(1).
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (folder_ && flock(dirfd(folder_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           std::chrono::steady_clock::now() < end)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

 private:
  std::unique_ptr<DIR, int (*)(DIR*)> folder_;
};

/// Null unless Gridwright wrote the file.
Datum own_record(const fs::path& file) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return {};
  try {
    Input input(file.string());
    Datum record = read_json(input);
    return record["gridwright"].is_null() ? Datum() : record;
  } catch (const InputError&) {
    return {};
  }
}

/// A list from a file must not lead out of its folder.
std::vector<std::string> plain_names(const Datum& list) {
  std::vector<std::string> names;
  for (const Datum& file : list.items()) names.push_back(fs::path(file.text()).filename().string());
  return names;
}

std::vector<std::string> files_of_earlier_result(const fs::path& folder) {
  const Datum summary = own_record(folder / summary_name);
  if (summary["format_version"].is_null()) return {};
  std::vector<std::string> names = plain_names(summary["files"]);
  names.emplace(names.begin(), summary_name);
  return names;
}

/// Can be repeated from any point. The old summary goes first and the new one comes last, and no new file appears while
/// an old one is left.
void swap_files(const fs::path& folder, const Datum& swap) {
  const std::vector<std::string> names = plain_names(swap["new"]);
  const auto draft = [&](const std::string& name) { return draft_of((folder / name).string()); };
  const auto is_waiting = [&](const std::string& name) { return fs::is_regular_file(draft(name)); };
  if (std::ranges::all_of(names, is_waiting)) {
    for (const std::string& name : plain_names(swap["old"])) {
      if (fs::is_regular_file(folder / name)) fs::remove(folder / name);
    }
  }
  for (const std::string& name : names) {
    if (is_waiting(name)) fs::rename(draft(name), folder / name);
  }
  fs::remove(folder / swap_name);
}

void finish_swap(const fs::path& folder) {
  if (const Datum swap = own_record(folder / swap_name); !swap["new"].items().empty()) swap_files(folder, swap);
}

void replace_result(const fs::path& folder, std::deque<OutputFile>& drafts, const std::vector<std::string>& names,
                    std::span<const std::string> inputs) {
  const FolderLock lock(folder);
  finish_swap(folder);
  std::vector<std::string> old = files_of_earlier_result(folder);
  std::erase_if(old, [&](const std::string& name) { return is_among((folder / name).string(), inputs); });
  const Datum swap = Datum()
                         .set("gridwright", version())
                         .set("old", list_of(old, std::identity()))
                         .set("new", list_of(names, std::identity()));

  const HeldSignals held;
  for (OutputFile& draft : drafts) draft.close();
  OutputFile record((folder / swap_name).string());
  record.write(to_json(swap));
  record.commit();
  for (OutputFile& draft : drafts) draft.release();
  swap_files(folder, swap);
}

}  // namespace

void finish_saving(const std::string& folder) {
  std::error_code missing;
  if (!fs::exists(fs::path(folder) / swap_name, missing)) return;
  const FolderLock lock(folder);
  finish_swap(folder);
}

Datum summary_in(const std::string& folder) {
  finish_saving(folder);
  return own_record(fs::path(folder) / summary_name);
}

void check_result_folder(const std::string& folder, std::span<const std::string> names,
                         std::span<const std::string> inputs) {
  std::error_code missing;
  const Place place{printable(folder)};
  if (folder.empty()) throw InputError("--out is empty; give a folder");
  if (is_among(folder, inputs) && fs::is_directory(folder, missing))
    throw InputError(place, "the result would overwrite or hide this input; choose another folder for --out");
  fs::path nearest = fs::absolute(folder);
  while (!fs::exists(nearest, missing) && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (!fs::is_directory(nearest, missing))
    throw InputError(Place{printable(nearest.string())}, "this is a file; --out needs a folder");
  if (access(nearest.c_str(), W_OK | X_OK) != 0) refuse_to_create(folder, errno);

  const FolderLock lock(folder);
  finish_swap(folder);
  const std::vector<std::string> earlier = files_of_earlier_result(folder);
  std::vector<std::string> all(names.begin(), names.end());
  all.emplace_back(summary_name);
  for (const std::string& name : all) {
    const std::string file = (fs::path(folder) / name).string();
    if (is_among(file, inputs)) {
      throw InputError(Place{printable(file)},
                       "the result would overwrite this input; choose another folder for --out");
    }
    const bool is_earlier = contains(earlier, name) && fs::is_regular_file(file, missing);
    if (fs::exists(fs::symlink_status(file, missing)) && !is_earlier) {
      throw InputError(Place{printable(file)},
                       "this is not part of an earlier result, and would be overwritten; choose "
                       "another folder for --out");
    }
  }
}

void write_result_folder(const std::string& folder, std::span<const ResultFile> files, const Datum& summary,
                         std::span<const std::string> inputs, std::span<const LongList> lists) {
  std::vector<std::string> names;
  for (const ResultFile& file : files) names.push_back(file.name);
  check_result_folder(folder, names, inputs);
  const fs::path root(folder);
  const bool is_new = !fs::exists(root);
  create_folder(folder);
  try {
    std::deque<OutputFile> drafts;
    for (const ResultFile& file : files) file.write(drafts.emplace_back((root / file.name).string()));
    Datum whole;
    whole.set("format_version", result_format_version).set("gridwright", version()).merge(summary);
    whole.set("files", list_of(names, std::identity()));
    write_json_lists(lists, whole, drafts.emplace_back((root / names.emplace_back(summary_name)).string()));
    replace_result(root, drafts, names, inputs);
  } catch (...) {
    if (is_new) rmdir(folder.c_str());
    throw;
  }
}

}  // namespace gridwright
