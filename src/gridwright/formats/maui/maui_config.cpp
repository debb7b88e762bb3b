#include <algorithm>
#include <filesystem>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/maui/maui_config.hpp>
#include <gridwright/formats/maui/resource_trace.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

Directives directives_of(std::span<const ConfigFile> files, std::span<const Override> overrides) {
  std::vector<ConfigFile> settings;
  std::ranges::copy_if(files, std::back_inserter(settings),
                       [](const ConfigFile& file) { return !is_resource_trace(file.text); });
  return {settings, overrides};
}

std::string path_of(const Directive& directive) {
  return directive.is_override ? directive.value : path_named_in(directive.place.source, directive.value);
}

/// Whether a directive says something that holds under any policy. Limits on idle jobs do not.
bool shapes_the_machine(const Directive& directive) {
  if (directive.attribute.empty()) {
    return std::ranges::any_of(split("SIM NODEACCESS NODESET SYSTEMMAX JOBMAXOVERRUN", " "),
                               [&](std::string_view start) { return directive.name.starts_with(start); });
  }
  return !is_one_of(directive.attribute, "PRIORITY PRIORITYF FSTARGET QTWEIGHT XFWEIGHT XFTARGET QTTARGET MODE") &&
         directive.attribute.find("MAXI") == std::string::npos;
}

void read_machine(std::span<const ConfigFile> files, Directives& directives, Cluster& cluster) {
  for (const ConfigFile& file : files) {
    if (is_resource_trace(file.text)) read_resource_trace(file, cluster);
  }
  Directive* named = directives.take("SIMRESOURCETRACEFILE");
  if (named == nullptr) return;
  if (!cluster.nodes.empty())
    return named->judge(Effect::irrelevant, "the resource trace that was given is used in its place");
  if (std::error_code missing; !std::filesystem::exists(path_of(*named), missing))
    return named->judge(Effect::not_modelled, "the file is not there");
  read_resource_trace(read_config_file(path_of(*named)), cluster);
}

}  // namespace

bool is_config(std::string_view text) {
  if (is_resource_trace(text)) return true;
  constexpr int lines_tried = 40;
  for (int tried = 0; tried < lines_tried && !text.empty();) {
    std::string_view line = trim(take_until(text, '\n'));
    const std::string_view name = take_while(line, [](char c) { return is_letter(c) || is_digit(c) || c == '#'; });
    if (name == "#INCLUDE") return true;
    if (name.empty() || name.starts_with('#')) continue;
    // Slurm's settings are written Key=value, and a few begin as Maui's do.
    const bool is_set_off = line.starts_with('[') ||
                            (!line.empty() && is_blank(line.front()) && !trim(line).starts_with('=')) ||
                            (trim(line).starts_with('=') && name == to_upper(name));
    if (is_set_off && is_setting_name(name)) return true;
    ++tried;
  }
  return false;
}

std::string workload_named_in(std::span<const ConfigFile> files) {
  Directives directives = directives_of(files, {});
  const Directive* named = directives.take("SIMWORKLOADTRACEFILE");
  return named == nullptr ? "" : path_of(*named);
}

Config read_config(std::span<const ConfigFile> files, std::span<const Override> overrides, Cluster& cluster,
                   const std::function<void(Cluster&)>& supply_nodes, bool uses_own_scheduler) {
  Directives directives = directives_of(files, overrides);
  read_machine(files, directives, cluster);
  if (cluster.nodes.empty()) supply_nodes(cluster);
  if (Directive* workload = directives.take("SIMWORKLOADTRACEFILE")) {
    workload->judge(workload->is_override ? Effect::irrelevant : Effect::modelled,
                    "a log on the command line is used in its place");
  }

  Config config;
  read_scheduling(directives, config.rules);
  read_priority(directives, config.rules);
  read_nodes(directives, config.rules, cluster);
  read_credentials(directives, config.rules, cluster);
  read_limits(directives, cluster);
  read_standing_reservations(directives, cluster);
  judge_the_rest(directives);
  if (uses_own_scheduler) config.traps = find_traps(directives, config.rules, cluster);
  for (Directive& directive : directives.list()) {
    if (!uses_own_scheduler && directive.effect != Effect::unknown && !shapes_the_machine(directive))
      directive.judge(Effect::irrelevant, "another policy is simulated");
    config.settings.push_back(
        {directive.key(), directive.value, directive.place, directive.effect, std::move(directive.remark)});
  }
  return config;
}

}  // namespace gridwright::maui
