// Scenarios, `--set`, `--vary`, `--require` and the modeller's forms.

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/own/policy_keys.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/sweep/axis.hpp>
#include <gridwright/study/tune/requirement.hpp>
#include <gridwright/ui/form.hpp>

#include "parsers.hpp"

namespace gridwright {

/// A setting of each type. The real declaration would need every model to be built for the fuzzer.
const Setting& scenario_declaration() {
  using enum SettingType;
  static const Setting root = [] {
    std::vector<Setting> members{{"i", integer},
                                 {.name = "n", .type = number, .least = any_sign},
                                 {"d", duration},
                                 {"f", flag},
                                 {"t", text},
                                 {"b", bytes},
                                 {"m", mebibytes},
                                 {"w", bandwidth},
                                 {"p", path},
                                 {"r", distribution},
                                 {.name = "l", .type = number, .is_list = true},
                                 choice_setting("c", {"a", "b"}, "")};
    members.push_back(entries_setting("e", "", members));
    members.push_back(table_setting("s", "", members));
    members.push_back({"config", open});
    return table_setting("", "", members);
  }();
  return root;
}

const Setting& declaration_of_any_program() { return scenario_declaration(); }

std::vector<Setting> model_settings() { return {}; }

}  // namespace gridwright

namespace gridwright::fuzz {
namespace {

Settings settings_in(const std::string& toml) {
  Settings settings(scenario_declaration());
  Input input("fuzz", toml);
  read_settings(input, "/", settings);
  return settings;
}

/// A result's scenario.toml and the modeller's files are written so.
void check_saved(const Settings& settings) {
  static_cast<void>(to_json(ui::form_of(settings)));
  const std::string saved = given_toml(settings, "/");
  static_cast<void>(settings_in(saved));
}

void read_axis(std::string_view text, Grain grain) {
  Axis axis(text, scenario_declaration(), grain);
  require(axis.size() > 0, "an axis has a value");
  for (const std::size_t position : {std::size_t{0}, axis.size() / 2, axis.size() - 1}) {
    const std::string value = axis.value(position);
    static_cast<void>(axis.datum(value));
    require(axis.adopt(value).value_or(0) < axis.size(), "a position is on its axis");
  }
}

void read_requirement(std::string_view text) {
  const Requirement requirement(text);
  const Datum metrics = Datum().set(requirement.metric(), 2.0);
  require(requirement.violation(metrics, metrics) >= 0, "a violation is a number from 0");
}

}  // namespace

bool scenario(std::string_view /*format*/, const std::string& text) {
  check_saved(settings_in(text));
  return true;
}

/// Each line is one `--set`.
bool assignments(std::string_view /*format*/, const std::string& text) {
  Settings settings(scenario_declaration());
  for (std::string_view line : split(text, "\n")) {
    const std::string_view key = take_until(line, '=');
    settings.set(key, line, {"--set"});
  }
  check_saved(settings);
  return true;
}

bool study_option(std::string_view /*format*/, const std::string& text) {
  text.find_first_of("<>") == std::string::npos ? read_axis(text, static_cast<Grain>(text.size() % 2))
                                                : read_requirement(text);
  return true;
}

bool form(std::string_view /*format*/, const std::string& text) {
  const Datum request = from_json(text);
  ui::FilledForm filled(request["scenario"]);
  static_cast<void>(to_json(filled.faults()) + to_json(filled.remark(request["label"].text())));
  if (filled.faults().items().empty()) check_saved(filled.settings());
  return true;
}

}  // namespace gridwright::fuzz
