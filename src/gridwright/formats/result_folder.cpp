#include <algorithm>
#include <csignal>
#include <deque>
#include <filesystem>

#include <gridwright/core/error.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/result_folder.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view summary_name = "summary.json";

/// The summary of a result that is being swapped in. A folder without `summary.json` does not look whole.
constexpr std::string_view swapping_name = ".summary.json.swapping";

/// The files that earlier runs wrote in this folder.
std::vector<std::string> earlier_files(const fs::path& folder) {
  std::vector<std::string> names;
  for (const std::string_view name : {summary_name, swapping_name}) {
    try {
      Input input((folder / name).string());
      const Datum summary = read_json(input);
      if (summary["format_version"].is_null() || summary["gridwright"].is_null()) continue;
      names.emplace_back(summary_name);
      for (const Datum& file : summary["files"].items()) names.push_back(fs::path(file.text()).filename().string());
    } catch (const InputError&) {
      continue;  // There is no summary of ours.
    }
  }
  return names;
}

bool is_among(const fs::path& file, std::span<const std::string> inputs) {
  std::error_code missing;
  return std::ranges::any_of(inputs, [&](const std::string& input) { return fs::equivalent(file, input, missing); });
}

/// Ignores Ctrl-C and its kin for the moment that the renames take.
class Uninterrupted {
 public:
  Uninterrupted() {
    for (auto& [signal, handler] : handlers_) handler = std::signal(signal, SIG_IGN);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    for (const auto& [signal, handler] : handlers_) std::signal(signal, handler);
  }

 private:
  std::vector<std::pair<int, void (*)(int)>> handlers_{{SIGINT, nullptr}, {SIGTERM, nullptr}, {SIGHUP, nullptr}};
};

}  // namespace

void check_result_folder(const std::string& folder, std::span<const std::string> names,
                         std::span<const std::string> inputs) {
  std::error_code missing;
  if (fs::exists(folder, missing) && !fs::is_directory(folder, missing)) {
    throw InputError(Place{folder}, "this is a file; --out needs a folder");
  }
  if (folder.empty()) throw InputError("--out is empty; give a folder");
  if (is_among(folder, inputs)) {
    throw InputError(Place{folder}, "the result would overwrite or hide this input; choose another folder for --out");
  }
  const std::vector<std::string> earlier = earlier_files(folder);
  std::vector<std::string> all(names.begin(), names.end());
  all.emplace_back(summary_name);
  for (const std::string& name : all) {
    const fs::path file = fs::path(folder) / name;
    if (is_among(file, inputs)) {
      throw InputError(Place{file.string()}, "the result would overwrite this input; choose another folder for --out");
    }
    if (fs::exists(file, missing) && (std::ranges::count(earlier, name) == 0 || fs::is_directory(file, missing))) {
      throw InputError(Place{file.string()},
                       "this is not part of an earlier result, and would be overwritten; choose "
                       "another folder for --out");
    }
  }
}

void write_result_folder(const std::string& folder, std::span<const ResultFile> files, const Datum& summary,
                         std::span<const std::string> inputs, std::span<const LongList> lists) {
  std::vector<std::string> names;
  Datum listed = Datum::list();
  for (const ResultFile& file : files) listed.push_back(names.emplace_back(file.name));
  check_result_folder(folder, names, inputs);
  const fs::path root(folder);
  std::error_code fault;
  fs::create_directories(root, fault);
  if (fault) throw InputError(Place{folder}, "cannot create this folder: {}", fault.message());

  std::deque<OutputFile> drafts;
  for (const ResultFile& file : files) {
    file.write(drafts.emplace_back((root / file.name).string()));
    drafts.back().close();
  }
  OutputFile summary_draft((root / swapping_name).string());
  Datum whole;
  whole.set("format_version", result_format_version).set("gridwright", version()).merge(summary).set("files", listed);
  write_json_lists(lists, whole, summary_draft);
  summary_draft.close();

  const std::vector<std::string> earlier = earlier_files(root);
  const Uninterrupted swapping;
  summary_draft.commit();
  for (const std::string& name : earlier) {
    if (fs::is_regular_file(root / name) && !is_among(root / name, inputs)) fs::remove(root / name);
  }
  for (OutputFile& draft : drafts) draft.commit();
  fs::rename(root / swapping_name, root / summary_name);
}

}  // namespace gridwright
