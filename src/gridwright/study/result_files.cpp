#include <set>

#include <gridwright/core/lists.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/study/grid/grid_results.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {

std::vector<std::string> inputs_of(const Settings& settings, WithScenario with) {
  std::vector<std::string> paths;
  std::set<std::string> scenarios;
  bool is_changed = false;
  for (const Settings* setting : settings_with_values(settings)) {
    if (setting->declaration().type == SettingType::path) append_all(paths, setting->values());
    const auto& [source, line] = setting->place();
    if (line > 0) scenarios.insert(source);
    is_changed |= line == 0 && !source.empty();
  }
  if (is_changed || with == WithScenario::always) append_all(paths, scenarios);
  return paths;
}

void check_result_can_be_saved(const std::string& folder, const Settings& settings) {
  check_result_folder(folder, std::vector<std::string>{"jobs.csv", "scenario.toml"}, inputs_of(settings));
}

std::vector<ResultFile> result_files(const Settings& settings, const Result& result) {
  std::vector<ResultFile> files{
      {"jobs.csv", [&](Output& output) { write_job_csv(result.jobs, output); }},
      {"scenario.toml", [&](Output& output) { output.write(resolved_toml(settings)); }},
  };
  append_all(files, result.files);
  if (result.grid) append_all(files, result.grid->files(result.jobs));
  return files;
}

void save_result(const std::string& folder, const Settings& settings, const Result& result) {
  write_result_folder(folder, result_files(settings, result), result.summary, inputs_of(settings));
}

}  // namespace gridwright
