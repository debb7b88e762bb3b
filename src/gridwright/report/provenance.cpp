#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/study/own/policy_keys.hpp>

namespace gridwright {
namespace {

struct Value {
  std::string key;
  std::string text;
  bool is_input;
};

std::vector<Value> values_of(const Source& source) {
  std::vector<Value> values;
  const Settings scenario = scenario_of(source);
  for (const Settings* setting : settings_with_values(scenario))
    values.push_back({setting->key(), join(setting->values(), ", "), setting->declaration().type == SettingType::path});
  return values;
}

std::string shown(const Value& value, bool is_anonymous) {
  return is_anonymous && may_name_someone(value.key, value.text) ? "(hidden)" : value.text;
}

Block differing_settings(std::span<const Source> sources, std::span<const std::vector<Value>> values,
                         bool is_anonymous) {
  constexpr std::size_t most_rows = 200;
  std::map<std::string, std::vector<const Value*>> by_key;
  Block table("table", "Settings that differ");
  table.column("Setting", Unit::text).with("wide");
  for (std::size_t run = 0; run < sources.size(); ++run) {
    table.column(sources[run].label, Unit::text);
    for (const Value& value : values[run]) by_key.try_emplace(value.key, sources.size()).first->second[run] = &value;
  }
  std::size_t rows = 0;
  for (const auto& [key, all] : by_key) {
    const Value* first = all.front();
    const auto is_same = [&](const Value* value) { return value != nullptr && value->text == first->text; };
    if ((first != nullptr && std::ranges::all_of(all, is_same)) || ++rows > most_rows) continue;
    std::vector<Datum> cells{is_anonymous ? anonymous_key(key) : key};
    for (const Value* value : all) cells.push_back(value != nullptr ? shown(*value, is_anonymous) : Datum());
    table.row(std::move(cells));
  }
  if (rows > most_rows) table.note(fmt::format("{} more differ.", rows - most_rows));
  return table;
}

/// A key without the names in it, and its declaration if it has one.
std::pair<std::string, const Setting*> look_up(std::string_view key) {
  std::vector<std::string> parts;
  const Setting* setting = &scenario_declaration();
  while (!key.empty() && setting != nullptr) {
    setting = setting->member(parts.emplace_back(take_until(key, '.')));
    if (setting != nullptr && setting->type == SettingType::entries) {
      // An entry's name may have dots of its own.
      do {
        take_until(key, '.');
      } while (!key.empty() && setting->member(key.substr(0, key.find('.'))) == nullptr);
      parts.emplace_back("*");
    } else if (setting != nullptr && setting->type == SettingType::open) {
      const std::size_t first = key.find_first_of(".[");
      parts.emplace_back(key.substr(0, first));
      if (first != std::string_view::npos) parts.emplace_back(key[first] == '.' && first == key.rfind('.') ? "" : "*");
      if (first != std::string_view::npos) parts.emplace_back(key.substr(key.find_last_of(".]") + 1));
      break;
    }
  }
  std::erase(parts, "");
  return {join(parts, "."), setting};
}

}  // namespace

std::string anonymous_key(std::string_view key) { return look_up(key).first; }

bool may_name_someone(std::string_view key, std::string_view value) {
  const Setting* setting = look_up(key).second;
  if (setting == nullptr || setting->type == SettingType::open) return !parse_number(value);
  return key != "tz" && (setting->type == SettingType::text || setting->type == SettingType::path);
}

std::string setting_text(const Datum& value) {
  if (value.kind() == Datum::Kind::flag) return value.number() != 0 ? "true" : "false";
  return value.kind() == Datum::Kind::number ? fmt::format("{}", value.number()) : value.text();
}

Settings scenario_of(const Source& source) {
  Settings settings(declaration_of_any_program());
  Input text(source.label + "/scenario.toml", source.file("scenario.toml"));
  read_settings(text, "", settings);
  return settings;
}

void add_provenance(Page& page, std::span<const Source> sources, const ReportOptions& options) {
  page.section("How to repeat this");
  std::vector<std::vector<Value>> values;
  Datum runs = Datum::list();
  for (const Source& source : sources) {
    Datum run = Datum().set("run", sources.size() > 1 ? source.label : Datum());
    std::vector<std::string> inputs;
    for (const Value& value : values.emplace_back(values_of(source))) {
      if (value.is_input) inputs.push_back(shown(value, options.is_anonymous));
      if (value.key == "seed") run.set("seed", value.text);
    }
    if (run["seed"].is_null() && !source.summary["seed"].is_null())
      run.set("seed", setting_text(source.summary["seed"]));
    if (!inputs.empty()) run.set("inputs", join(inputs, ", "));
    const Datum& maker = source.summary["gridwright"];
    runs.push_back(run.set("version", maker.is_null() ? version() : maker));
  }
  if (!options.command.empty() && !options.is_anonymous) page.add(listing("Command", options.command));
  page.add(records_table("Inputs, seed and version", runs.items(), "run inputs seed version").with("wide"));
  if (sources.size() > 1) page.add(differing_settings(sources, values, options.is_anonymous));
  for (std::size_t run = 0; run < sources.size(); ++run) {
    if (values[run].empty()) continue;
    const std::string title = sources.size() > 1 ? "Settings of " + sources[run].label : "Settings";
    if (!options.is_anonymous) {
      page.add(listing(title, sources[run].file("scenario.toml"), "scenario.toml"));
      continue;
    }
    std::string text;
    for (const Value& value : values[run])
      text += fmt::format("{} = {}\n", anonymous_key(value.key), shown(value, true));
    page.add(listing(title + ", without names or free text", text));
  }
}

}  // namespace gridwright
