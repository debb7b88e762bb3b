#include <algorithm>
#include <filesystem>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/typed_text.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/batch/dialect.hpp>
#include <gridwright/study/file_cache.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {
namespace {

const Dialect* dialect_of(std::string_view text) {
  const auto found =
      std::ranges::find_if(dialects(), [text](const Dialect& dialect) { return dialect.recognises(text); });
  return found == dialects().end() ? nullptr : &*found;
}

bool has_settings(std::string_view text) {
  return std::ranges::any_of(split(text, "\n"), [](std::string_view line) { return !line.starts_with('#'); });
}

std::string with_remark(const std::string& message, const SettingReport& setting) {
  return setting.remark.empty() ? message
                                : message + (setting.effect == Effect::unknown ? "; " : ": ") + setting.remark;
}

}  // namespace

std::vector<Setting> configuration_settings() {
  return {{.name = "config_files",
           .type = SettingType::path,
           .help = "A scheduler's own configuration, as `--config` gives it. It implies the policy.",
           .is_list = true},
          {"config", SettingType::open, "",
           "Changes to that configuration in the scheduler's own words, such as `config.XFACTORWEIGHT` or "
           "`config.USERCFG.alice.MAXJOB`."}};
}

ConfigSource read_config_source(const Scope& scenario, FileCache* cache) {
  ConfigSource source;
  for (const std::string& path : scenario.list("config_files")) {
    const auto read = [&] { return read_config_file(path); };
    const ConfigFile& file = source.files.emplace_back(cache != nullptr ? cache->get(path, read) : read());
    const Dialect* dialect = dialect_of(file.text);
    if (dialect == nullptr && !has_settings(file.text))
      throw InputError(Place{path}, "this configuration file has no settings");
    if (dialect == nullptr)
      throw InputError(Place{path, 1}, "this is not the configuration of a scheduler that Gridwright knows");
    if (source.dialect != nullptr && source.dialect != dialect) {
      throw InputError(Place{path}, "this file is {}'s, and those before it are {}'s", dialect->name,
                       source.dialect->name);
    }
    source.dialect = dialect;
  }
  return source;
}

std::string_view dialect_name(const Scope& scenario) {
  if (const Dialect* dialect = read_config_source(scenario).dialect) return dialect->name;
  const auto named = std::ranges::find(dialects(), scenario.table("scheduler").text("policy"), &Dialect::name);
  return named == dialects().end() ? "" : named->name;
}

std::vector<Override> config_overrides(const Scope& scenario) {
  std::vector<Override> overrides;
  for (const Settings* setting : scenario.open_values("config")) {
    overrides.push_back(
        {setting->key().substr(std::string_view("config.").size()), setting->values().front(), setting->place()});
  }
  return overrides;
}

std::vector<std::string> configuration_notices(const Configuration& configuration) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> notices = configuration.traps;
  std::size_t unlisted = 0;
  for (const SettingReport& setting : configuration.settings) {
    if (setting.effect == Effect::modelled) continue;
    const std::string_view verdict = std::array{"", "has no effect here", "affects scheduling but is not modelled",
                                                "is not a known setting"}[static_cast<std::size_t>(setting.effect)];
    const std::string message = with_remark(fmt::format("{} {}", printable(setting.name), verdict), setting);
    if (setting.place.line == 0 && setting.effect == Effect::irrelevant)
      throw IdleSetting("config." + setting.name, setting.place, "config." + message);
    if (setting.place.line == 0) throw InputError(setting.place, "config.{}", message);
    if (setting.effect == Effect::irrelevant) continue;
    if (notices.size() < configuration.traps.size() + most_listed) {
      notices.push_back(setting.place.locate(message));
    } else {
      ++unlisted;
    }
  }
  if (unlisted > 0)
    notices.push_back(
        fmt::format("{} more settings are unknown or not modelled; 'gridwright inspect' lists them", unlisted));
  return notices;
}

std::vector<SettingReport> configured_settings(const Scope& scenario) {
  const ConfigSource source = read_config_source(scenario);
  if (source.dialect == nullptr) return {};
  const std::vector<Override> overrides = config_overrides(scenario);
  Cluster cluster;
  return source.dialect->load({source.files, overrides, [](Cluster& /*none*/) {}}, cluster).settings;
}

std::string configured_workload(const Scope& scenario) {
  const ConfigSource source = read_config_source(scenario);
  return source.dialect != nullptr && source.dialect->workload_named_in != nullptr
             ? source.dialect->workload_named_in(source.files)
             : "";
}

bool is_configuration_file(const std::string& path) {
  // A pipe can be read only once.
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) &&
         dialect_of(with_plain_blanks(std::string(Input(path).head()))) != nullptr;
}

}  // namespace gridwright
