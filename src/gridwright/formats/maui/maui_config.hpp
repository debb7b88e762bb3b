#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

// maui.cfg and moab.cfg, and the resource trace that goes with them.
namespace gridwright::maui {

struct Config {
  Rules rules;
  std::vector<SettingReport> settings;
  std::vector<std::string> traps;
};

bool is_config(std::string_view text);

/// The log that SIMWORKLOADTRACEFILE names; empty if there is none.
std::string workload_named_in(std::span<const ConfigFile> files);

/// Adds nodes, classes, limits and reservations to `cluster`. If the files give no nodes, `supply_nodes` is asked for
/// some first. Without `uses_own_scheduler`, the scheduler's own settings are reported as irrelevant. Throws
/// InputError.
Config read_config(std::span<const ConfigFile> files, std::span<const Override> overrides, Cluster& cluster,
                   const std::function<void(Cluster&)>& supply_nodes, bool uses_own_scheduler = true);

}  // namespace gridwright::maui
