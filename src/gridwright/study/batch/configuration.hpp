#pragma once

#include <span>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

// A scheduler's own files, as a scenario names them.
namespace gridwright {

class FileCache;
struct Dialect;
struct Configuration;

std::vector<Setting> configuration_settings();

struct ConfigSource {
  std::vector<ConfigFile> files;
  const Dialect* dialect = nullptr;  ///< Null if there are no files.
};

/// Throws InputError for a file of no known scheduler, and for files of two.
ConfigSource read_config_source(const Scope& scenario, FileCache* cache = nullptr);

/// The scheduler in whose words `config.KEY` is: that of the files, else of the policy. Empty if there is none.
std::string_view dialect_name(const Scope& scenario);

std::vector<Override> config_overrides(const Scope& scenario);

/// What `simulate` must say of a configuration. Throws InputError for an option that would have no effect.
std::vector<std::string> configuration_notices(const Configuration& configuration);

/// Every setting of the scenario's configuration files, and then its overrides.
std::vector<SettingReport> configured_settings(const Scope& scenario);

/// The log that the scenario's configuration names; empty if there is none.
std::string configured_workload(const Scope& scenario);

/// Whether a file is part of a scheduler's configuration, by its content.
bool is_configuration_file(const std::string& path);

/// What the configuration files mean together, for `inspect`.
Datum describe_configuration(std::span<const std::string> paths, Settings& settings);

}  // namespace gridwright
