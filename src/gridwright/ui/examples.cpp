#include <algorithm>
#include <filesystem>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/output.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/ui/examples.hpp>
#include <gridwright/ui/form.hpp>

namespace gridwright::ui {
namespace {

namespace fs = std::filesystem;

fs::path copy_of(const ExampleFile& file) { return fs::path("gridwright-examples") / file.name; }

Settings settings_of(const ExampleFile& file) {
  Settings settings(scenario_declaration());
  Input input{std::string(file.name), std::string(file.text)};
  read_settings(input, copy_of(file).parent_path().string(), settings);
  return settings;
}

/// Rates and the like are TOML too.
bool is_scenario(const ExampleFile& file) {
  try {
    return is_scenario_file(std::string(file.name)) && settings_of(file).size() > 0;
  } catch (const InputError&) {
    return false;
  }
}

/// The first sentence of the opening comment.
std::string about(std::string_view text) {
  std::string comment;
  while (text.starts_with('#')) comment += std::string(trim(take_until(text, '\n').substr(1))) + ' ';
  return comment.substr(0, comment.find(". ") + 1);
}

/// The files that `file` names, and those that they name in turn.
void collect_needed(const ExampleFile& file, std::vector<ExampleFile>& needed) {
  for (const ExampleFile& other : example_files()) {
    const std::string name = fs::path(other.name).lexically_relative(fs::path(file.name).parent_path()).string();
    if (is_scenario_file(name) || file.text.find(name) == std::string_view::npos) continue;
    if (contains(needed, other.name, &ExampleFile::name)) continue;
    needed.push_back(other);
    collect_needed(other, needed);
  }
}

/// False if something of that name is there already.
bool copy_out(const ExampleFile& file) {
  const fs::path path = copy_of(file);
  check_path_is_allowed(path.string());
  if (fs::exists(fs::symlink_status(path))) return false;
  fs::create_directories(path.parent_path());
  OutputFile copy(path.string());
  copy.write(file.text);
  copy.commit();
  return true;
}

}  // namespace

Datum example_list() {
  Datum list = Datum::list();
  for (const ExampleFile& file : example_files()) {
    if (is_scenario(file)) list.push_back(Datum().set("name", file.name).set("about", about(file.text)));
  }
  return list;
}

Datum open_example(const std::string& name) {
  const std::vector<ExampleFile> files = example_files();
  const auto example = std::ranges::find(files, name, &ExampleFile::name);
  if (example == files.end()) throw InputError("there is no example {}", quote(name));
  const Settings settings = settings_of(*example);
  std::vector<ExampleFile> needed;
  // Without its comments, which name files that it does not need.
  const std::string bare = given_toml(settings, fs::absolute(copy_of(*example)).parent_path().string());
  collect_needed({example->name, bare}, needed);
  Datum copied = Datum::list();
  for (const ExampleFile& file : needed) {
    if (copy_out(file)) copied.push_back(copy_of(file).string());
  }
  return Datum().set("scenario", form_of(settings)).set("copied", copied);
}

}  // namespace gridwright::ui
