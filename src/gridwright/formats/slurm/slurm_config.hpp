#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/model/cluster/setting_report.hpp>
#include <gridwright/model/cluster/slurm_rules.hpp>

namespace gridwright::slurm {

/// Names of one kind that jobs have and the configuration lacks.
struct Strangers {
  std::string_view kind;
  std::vector<std::string> names;
  std::string_view outcome;
};

struct Config {
  Rules rules;
  std::string version;  ///< Empty if it is not known.
  std::vector<SettingReport> settings;
  std::vector<std::string> traps;
  std::vector<Strangers> strangers;
};

struct Sources {
  std::span<const ConfigFile> files;
  std::span<const Override> overrides;
  const JobTable* jobs = nullptr;              ///< Null if nothing will be simulated.
  std::function<void(Cluster&)> supply_nodes;  ///< Called if the files have no nodes.
  bool uses_own_scheduler = true;
};

/// Whether this begins one of Slurm's files, or the output of scontrol, sacctmgr or sshare.
bool is_config(std::string_view text);

/// Fills in the cluster. Throws InputError.
Config read_config(const Sources& sources, Cluster& cluster);

}  // namespace gridwright::slurm
