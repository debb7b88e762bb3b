#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/core/datum.hpp>
#include <gridwright/model/cluster/setting_report.hpp>
#include <gridwright/model/scheduler_rules.hpp>

// A real scheduler whose configuration can be read and simulated. Each is one file, and one row of `dialects()`.
namespace gridwright {

struct ConfigRequest {
  std::span<const ConfigFile> files;
  std::span<const Override> overrides;

  /// To be called if the files give no nodes, before anything in them refers to one.
  std::function<void(Cluster&)> supply_nodes;

  const JobTable* jobs = nullptr;  ///< Null under `inspect`.
  std::uint64_t seed = 1;
  bool uses_own_scheduler = true;  ///< False when only the machine and its rules are wanted, for another policy.
  std::optional<NodeChoice> node_choice;
};

struct Configuration {
  PolicyFactory policy;
  Seconds overrun = 0;
  std::vector<SettingReport> settings;
  std::vector<std::string> traps;  ///< And whatever else the user must be told.
  Datum meaning;                   ///< The scheduler's rules in words, for `inspect`.
};

struct Dialect {
  std::string_view name;  ///< Also its `scheduler.policy`.
  bool (*recognises)(std::string_view text);

  /// Fills in the cluster, which comes with its zone and origin. Throws InputError.
  Configuration (*load)(const ConfigRequest& request, Cluster& cluster);

  /// The log that the files name; empty if none. May be null.
  std::string (*workload_named_in)(std::span<const ConfigFile> files);
};

std::span<const Dialect> dialects();

Dialect maui_dialect();
Dialect slurm_dialect();

}  // namespace gridwright
