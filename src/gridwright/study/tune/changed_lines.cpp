#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/core/scope.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/formats/shell.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/clock_text.hpp>
#include <gridwright/study/tune/changed_lines.hpp>

namespace gridwright {
namespace {

constexpr std::string_view config_prefix = "config.";

/// Only what has been read is written as TOML.
void read_all(const Scope& scope, const Settings& table) {
  for (const Settings* child : table.children()) {
    if (child->is_entry_list()) {
      const std::vector<Scope> entries = scope.entries(child->name());
      for (std::size_t i = 0; i < entries.size(); ++i) read_all(entries[i], *child->children()[i]);
    } else if (child->declaration().type == SettingType::open) {
      static_cast<void>(scope.open_values(child->name()));
    } else if (child->declaration().is_group()) {
      read_all(scope.table(child->name()), *child);
    } else {
      static_cast<void>(scope.list(child->name()));
    }
  }
}

std::string scenario_lines(const Setting& root, std::span<const Override> changes) {
  Settings settings(root);
  std::string removals;
  for (const Override& change : changes) {
    if (change.value.empty()) {
      removals += fmt::format("# Remove {}.\n", change.key);
    } else {
      settings.set(change.key, change.value, {"--vary"});
    }
  }
  read_all(Scope(settings), settings);
  const std::string toml = resolved_toml(settings);
  return removals + toml.substr(toml.starts_with('\n') ? 1 : 0);
}

/// Maui's own times have no units, such as that of `12h`.
std::string maui_value(std::string_view key, const std::string& value) {
  const auto is_in_key = [name = to_upper(key)](std::string_view word) { return name.find(word) != std::string::npos; };
  const bool is_time = std::ranges::any_of(split("TIME INTERVAL DELAY MAXWC WCLIMIT QTTARGET OVERRUN", " "), is_in_key);
  const std::optional<Seconds> length = is_time && !parse_number(value) ? parse_duration(value) : std::nullopt;
  if (!length || std::ranges::none_of(value, is_letter)) return value;
  return clock_text(*length);
}

std::string maui_line(std::string_view key, std::string_view value) {
  const std::string name = to_upper(take_while(key, [](char c) { return c != '[' && c != '.'; }));
  if (key.empty()) return fmt::format("{} {}\n", name, value);
  const char close = key.front() == '[' ? ']' : '.';
  key.remove_prefix(1);
  const std::string_view index = take_until(key, close);
  take_while(key, [](char c) { return c == '.' || c == ' '; });
  return fmt::format("{}[{}] {}{}{}\n", name, index, to_upper(key), key.empty() ? "" : "=", value);
}

constexpr std::string_view whole_seconds = "bf_interval bf_resolution bf_min_age_reserve sched_interval";
constexpr std::string_view whole_minutes = "bf_window OverTimeLimit PriorityCalcPeriod";
constexpr std::string_view clock_times =
    "MaxTime DefaultTime MaxWall MaxWallDurationPerJob GrpWall Duration PriorityDecayHalfLife PriorityMaxAge "
    "PreemptExemptTime";

std::string_view last_word(std::string_view key) { return key.substr(key.rfind('.') + 1); }

/// `--set` also takes times such as `3h`, which Slurm does not read as such.
std::string slurm_value(std::string_view key, const std::string& value) {
  const std::string_view name = last_word(key);
  const std::optional<Seconds> length = parse_number(value) ? std::nullopt : parse_duration(value);
  if (!length) return value;
  const auto seconds = std::llround(*length);
  if (is_one_of(name, whole_seconds)) return std::to_string(seconds);
  if (is_one_of(name, whole_minutes)) return std::to_string((seconds + 59) / 60);
  if (!is_one_of(name, clock_times) || value.find('-') != std::string::npos) return value;
  return fmt::format("{}-{:02}:{:02}:{:02}", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

/// Lines of slurm.conf that have several settings are given whole, as a second such line would replace the first.
class SlurmLines {
 public:
  explicit SlurmLines(std::span<const SettingReport> configured) : configured_(configured) {}

  void add(std::string_view key, std::string_view value) {
    const std::size_t dot = key.rfind('.');
    if (dot == std::string_view::npos) {
      plain_ += fmt::format("{}={}\n", key, value);
      return;
    }
    std::string_view name = key.substr(0, dot);
    const std::string kind = to_lower(take_until(name, '.'));
    const std::string setting = shell_word(fmt::format("{}={}", key.substr(dot + 1), value));
    if (is_one_of(kind, "qos account user")) {
      const std::string which = name == "ALL" ? "" : " where " + shell_word(fmt::format("name={}", name));
      commands_ += fmt::format("sacctmgr modify {}{} set {}\n", kind, which, setting);
    } else if (kind == "reservation") {
      commands_ += fmt::format("scontrol update {} {}\n", shell_word(fmt::format("ReservationName={}", name)), setting);
    } else {
      set(line_of(key.substr(0, dot)), key.substr(dot + 1), value);
    }
  }

  [[nodiscard]] const std::string& commands() const { return commands_; }

  [[nodiscard]] std::string file() const {
    std::string text = plain_;
    for (const auto& [owner, line] : lines_) {
      std::string_view name = line.owner;
      const std::string kind = to_lower(take_until(name, '.'));
      std::vector<std::string> words;
      words.reserve(line.settings.size());
      for (const auto& [key, value] : line.settings) words.push_back(word_of(key, value, name.empty()));
      const std::string heading = kind == "node" ? "NodeName" : "PartitionName";
      if (name.empty()) {
        text += fmt::format("SchedulerParameters={}\n", join(words, ","));
      } else if (line.is_whole) {
        text += fmt::format("{}={} {}\n", heading, name, join(words, " "));
      } else {
        text += fmt::format("# On the {} lines of {}: {}\n", heading, name, join(words, " "));
      }
    }
    return text;
  }

 private:
  struct Line {
    std::string owner;
    std::vector<std::pair<std::string, std::string>> settings;
    bool is_whole = false;
  };

  static std::string word_of(const std::string& key, const std::string& value, bool is_parameter) {
    if (is_parameter && (value.empty() || is_one_of(value, "true yes on"))) return key;
    return value.find_first_of(" =") == std::string::npos ? key + "=" + value : fmt::format("{}=\"{}\"", key, value);
  }

  static void set(Line& line, std::string_view key, std::string_view value) {
    std::erase_if(line.settings, [&](const auto& setting) { return equal_ignoring_case(setting.first, key); });
    const bool is_parameter = line.owner.find('.') == std::string::npos;
    if (!is_parameter || !is_one_of(value, "false no off")) line.settings.emplace_back(key, value);
  }

  Line& line_of(std::string_view owner) {
    const auto [found, is_new] = lines_.try_emplace(to_lower(owner), Line{std::string(owner)});
    Line& line = found->second;
    for (const SettingReport& report : is_new ? configured_ : std::span<const SettingReport>()) {
      const std::size_t dot = report.name.rfind('.');
      if (dot == std::string::npos || !equal_ignoring_case(report.name.substr(0, dot), owner)) continue;
      set(line, report.name.substr(dot + 1), slurm_value(report.name, report.value));
      line.is_whole = line.is_whole || report.place.line > 0;
    }
    return line;
  }

  std::span<const SettingReport> configured_;
  std::string plain_;
  std::map<std::string, Line> lines_;
  std::string commands_;
};

}  // namespace

bool counts_minutes(std::string_view key) {
  return key.starts_with(config_prefix) &&
         (is_one_of(last_word(key), whole_minutes) || is_one_of(last_word(key), clock_times));
}

Datum changed_lines(const Settings& scenario, std::span<const Override> changes,
                    std::span<const SettingReport> configured) {
  Settings settings = scenario;
  const std::string_view dialect = dialect_name(Scope(settings));
  std::vector<Override> own;
  SlurmLines slurm(configured);
  std::string maui;
  for (const Override& change : changes) {
    const std::string_view key = std::string_view(change.key).substr(std::min(config_prefix.size(), change.key.size()));
    if (!change.key.starts_with(config_prefix) || dialect.empty()) {
      own.push_back(change);
      // A count of copies says nothing without the node that they copy.
      if (!change.key.starts_with("nodes.") || last_word(change.key) != "count") continue;
      const std::string like = change.key.substr(0, change.key.rfind('.')) + ".like";
      for (const std::string& node : settings.at(like, {}).values()) own.insert(own.end() - 1, {like, node});
    } else if (dialect == "slurm") {
      slurm.add(key, slurm_value(key, change.value));
    } else {
      maui += maui_line(key, maui_value(key, change.value));
    }
  }
  Datum parts = Datum::list();
  for (const auto& [syntax, text] :
       {std::pair("slurm.conf", slurm.file()), std::pair("shell", slurm.commands()), std::pair("maui.cfg", maui),
        std::pair("scenario", scenario_lines(scenario.declaration(), own))}) {
    if (!text.empty()) parts.push_back(Datum().set("syntax", syntax).set("text", text));
  }
  return parts;
}

}  // namespace gridwright
