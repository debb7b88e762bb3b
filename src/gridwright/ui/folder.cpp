#include <algorithm>
#include <deque>
#include <filesystem>

#include <zlib.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/output.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/formats/shell.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/ui/folder.hpp>
#include <gridwright/ui/form.hpp>

namespace gridwright::ui {
namespace {

namespace fs = std::filesystem;

std::string seal_of(std::string_view text) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return fmt::format("# Saved by gridwright ui ({:08x}). Once edited, this file is never overwritten.", checksum);
}

/// Empty for any file but a saved scenario, as it was saved.
std::string unbroken_seal(const std::string& path) {
  if (!is_scenario_file(path) || !fs::is_regular_file(fs::symlink_status(path))) return {};
  const std::string text = Input(path).read_all();
  std::string_view rest = text;
  const std::string_view first_line = take_until(rest, '\n');
  return first_line == seal_of(rest) ? std::string(first_line) : std::string();
}

std::string command_for(const std::string& path) {
  return "gridwright simulate " + shell_word(path.starts_with('-') ? "./" + path : path);
}

Setting taking_any_value(Setting setting) {
  if (!setting.is_group() && setting.type != SettingType::path) setting.type = SettingType::text;
  for (Setting& member : setting.members) member = taking_any_value(std::move(member));
  return setting;
}

/// A file with invalid values is opened as it stands, and the check of the form then marks their fields.
Datum form_of_file(const std::string& path) {
  try {
    return form_of(read_scenario({&path, 1}));
  } catch (const InputError&) {
    const Setting lenient = taking_any_value(scenario_declaration());
    return form_of(read_scenario({&path, 1}, lenient));
  }
}

}  // namespace

Datum file_list() {
  constexpr std::size_t most_entries = 5000;
  Datum paths = Datum::list();
  std::size_t seen = 0;
  for (std::deque<fs::path> folders{"."}; !folders.empty() && seen < most_entries; folders.pop_front()) {
    std::error_code fault;
    std::vector<std::string> files;
    for (fs::directory_iterator entry(folders.front(), fault), end; entry != end && seen++ < most_entries;
         entry.increment(fault)) {
      if (entry->path().filename().string().starts_with('.')) continue;
      if (entry->is_regular_file(fault)) files.push_back(entry->path().lexically_normal().string());
      if (!entry->is_symlink(fault) && entry->is_directory(fault)) folders.push_back(entry->path());
    }
    std::ranges::sort(files, natural_less);
    for (const std::string& file : files) paths.push_back(file);
  }
  return paths;
}

Datum open_file(const std::string& path) {
  check_path_is_allowed(path);
  if (!fs::is_regular_file(path) && (is_scenario_file(path) || !fs::is_directory(path)))
    throw InputError(Place{printable(path)}, "there is no such file");
  Datum opened = Datum().set("scenario", form_of_file(path)).set("seal", unbroken_seal(path));
  const std::string name = path_from(".", path);
  return opened.set("file", name).set("command", is_scenario_file(path) ? command_for(name) : "");
}

Datum save_file(const std::string& path, const Datum& form, const std::string& seal) {
  const Place place{printable(path)};
  const fs::path folder = (fs::current_path() / path).parent_path();
  check_path_is_allowed(path);
  check_path_is_allowed(folder.string());
  if (!is_scenario_file(path)) throw InputError(place, "a scenario's name ends in .toml");
  if (!fs::is_directory(folder)) throw InputError(place, "its folder does not exist");
  FilledForm filled(form);
  if (!filled.faults().items().empty()) {
    const Datum& first = filled.faults().items().front();
    throw InputError("mend {} first: {}", printable(first["field"].text()), first["message"].text());
  }
  if (fs::exists(fs::symlink_status(path)) && (seal.empty() || unbroken_seal(path) != seal))
    throw InputError(place, "this file exists, and saving would overwrite someone's work; choose another name");

  const std::string text = given_toml(filled.settings(), folder.string());
  OutputFile file(path);
  file.write(seal_of(text) + '\n' + text);
  file.commit();
  return Datum().set("seal", seal_of(text)).set("command", command_for(path));
}

}  // namespace gridwright::ui
