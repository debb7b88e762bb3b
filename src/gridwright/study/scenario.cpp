#include <filesystem>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/optorsim/optorsim.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/study/batch/batch_site.hpp>
#include <gridwright/study/data/data_settings.hpp>
#include <gridwright/study/data/workflow_study.hpp>
#include <gridwright/study/grid/network_settings.hpp>
#include <gridwright/study/machine.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

void read_optorsim_scenario(Input& parameters, Settings& settings) {
  for (auto& [key, values, place] : read_optorsim(parameters, [](const std::string& path) { return Input(path); })) {
    Settings* node = &settings;
    for (const std::string& name : key) node = &node->child(name, place);
    node->assign(std::move(values), place);
  }
}

}  // namespace

const Setting& scenario_declaration() {
  static const Setting root = [] {
    std::vector<Setting> members{
        {"seed", SettingType::integer, "1", "Decides every random draw."},
        {"tz", SettingType::text, "UTC", "The time zone of dates that name none, and of the calendar."},
        workload_setting(),
    };
    members.back().members.push_back(transfers_setting());
    append_all(members, batch_scenario_settings());
    members.push_back(site_setting());
    append_all(members, grid_scenario_settings());
    members.push_back(data_setting());
    members.push_back(workflow_setting());
    append_all(members, model_settings());
    return table_setting("", "", std::move(members));
  }();
  return root;
}

bool is_scenario_file(const std::string& path) { return to_lower(path).ends_with(".toml") || is_optorsim_file(path); }

Settings read_scenario(std::span<const std::string> inputs, const Setting& declaration) {
  Settings settings(declaration);
  std::vector<std::string> logs;
  std::vector<std::string> platforms;
  std::vector<std::string> workflows;
  const std::string* scenario = nullptr;
  for (const std::string& path : inputs) {
    if (!is_scenario_file(path)) {
      (to_lower(path).ends_with(".xml") ? platforms : is_workflow_file(path) ? workflows : logs).push_back(path);
      continue;
    }
    if (scenario != nullptr) throw InputError("{} and {} are both scenarios; give one", quote(*scenario), quote(path));
    scenario = &path;
    Input input(path);
    if (to_lower(path).ends_with(".toml")) {
      read_settings(input, std::filesystem::path(path).parent_path().string(), settings);
    } else {
      read_optorsim_scenario(input, settings);
    }
  }
  const Place command_line{"the command line"};
  if (platforms.size() > 1)
    throw InputError("{} and {} are both platforms; give one", quote(platforms[0]), quote(platforms[1]));
  if (!platforms.empty()) settings.at("platform.file", command_line).assign(std::move(platforms), command_line);
  if (!workflows.empty()) settings.at("workflow.file", command_line).assign(std::move(workflows), command_line);
  if (!logs.empty()) settings.at("workload.file", command_line).assign(std::move(logs), command_line);
  return settings;
}

std::vector<const Settings*> settings_with_values(const Settings& settings) {
  std::vector<const Settings*> found;
  if (!settings.values().empty()) found.push_back(&settings);
  for (const Settings* child : settings.children()) append_all(found, settings_with_values(*child));
  return found;
}

std::vector<std::string> check_settings_were_used(const Settings& settings) {
  constexpr std::size_t most_notices = 10;
  std::vector<std::string> notices;
  const std::vector<const Settings*> unread = settings.unread();
  for (const Settings* setting : unread) {
    const std::string message = fmt::format("{} has no effect on this model", printable(setting->key()));
    const std::string remedy = setting->key() == "cores" ? "; leave it out, and change the size under `nodes`, as in "
                                                           "--set nodes.new.like=NODE --set nodes.new.count=20"
                                                         : "; leave it out";
    if (setting->place().line == 0) throw IdleSetting(setting->key(), setting->place(), message + remedy);
    if (notices.size() < most_notices) notices.push_back(setting->place().locate(message));
  }
  if (unread.size() > most_notices) notices.push_back(fmt::format("nor have {} more", unread.size() - most_notices));
  return notices;
}

}  // namespace gridwright
