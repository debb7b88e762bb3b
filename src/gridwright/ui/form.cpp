#include <algorithm>
#include <filesystem>

#include <gridwright/core/datum_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/ui/form.hpp>

namespace gridwright::ui {
namespace {

/// No user's text can imitate this in a message, where control characters are escaped.
constexpr std::string_view form_source = "\x1f";

std::string_view kind_of(SettingType type) {
  switch (type) {
    case SettingType::flag:
      return "flag";
    case SettingType::choice:
      return "choice";
    case SettingType::path:
      return "path";
    case SettingType::distribution:
      return "distribution";
    case SettingType::table:
      return "table";
    case SettingType::entries:
      return "entries";
    case SettingType::open:
      return "open";
    default:
      return "text";
  }
}

Datum declared(const Setting& setting) {
  return Datum()
      .set("name", setting.name)
      .set("kind", kind_of(setting.type))
      .set("fallback", setting.fallback)
      .set("help", setting.help)
      .set("unit", setting.unit)
      .set("expects", setting.expectation())
      .set("isList", setting.is_list)
      .set("choices", list_of(setting.choices, std::identity()))
      .set("members", list_of(setting.members, declared));
}

void flatten(const Settings& table, const std::string& prefix, Datum& rows) {
  for (const Settings* child : table.children()) {
    const std::string& name = child->name();
    const bool needs_quotes = name.find('.') < name.find('[');
    const std::string key = fmt::format("{0}{1}{2}{1}", prefix, needs_quotes ? "\"" : "", name);
    if (!child->values().empty()) rows.push_back(Datum().set("key", key).set("value", join(child->values(), ",")));
    flatten(*child, key + '.', rows);
  }
}

Datum form_of_entries(const Settings& list) {
  Datum entries = Datum::list();
  for (const Settings* entry : list.children()) {
    Datum named = Datum::record();
    if (entry->name() != std::to_string(entries.items().size())) named.set("name", entry->name());
    entries.push_back(named.merge(form_of(*entry)));
  }
  return entries;
}

std::vector<std::string> texts_of(const Datum& value) {
  std::vector<std::string> texts;
  for (const Datum& item : value.kind() == Datum::Kind::list ? value.items() : std::vector{value}) {
    if (item.kind() != Datum::Kind::text) throw InputError("a form holds its values as text");
    texts.push_back(item.text());
  }
  return texts;
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

}  // namespace

Datum form_declaration() {
  return declared(scenario_declaration()).set("models", list_of(model_settings(), [](const Setting& table) {
                                                return table.name;
                                              }));
}

Datum form_of(const Settings& settings) {
  const Setting& setting = settings.declaration();
  if (settings.is_entry_list()) return form_of_entries(settings);
  if (setting.type == SettingType::open) {
    Datum rows = Datum::list();
    flatten(settings, "", rows);
    return rows;
  }
  if (setting.is_group()) {
    Datum table = Datum::record();
    for (const Settings* child : settings.children()) table.set(child->name(), form_of(*child));
    return table;
  }
  Datum values = list_of(settings.values(), [&](const std::string& value) {
    return setting.type == SettingType::path ? path_from(".", value) : value;
  });
  return setting.is_list || values.items().empty() ? values : values.items().front();
}

FilledForm::FilledForm(const Datum& form) : settings_(scenario_declaration()) {
  if (form.kind() != Datum::Kind::record) throw InputError("the request holds no scenario");
  fill_table(form, "", settings_);
}

Place FilledForm::place_of(const std::string& field, const Settings& parent, std::string_view name) {
  fields_.push_back({field, printable(parent.key() + (parent.key().empty() ? "" : ".") + std::string(name))});
  return {std::string(form_source), fields_.size()};
}

void FilledForm::fill_table(const Datum& form, const std::string& prefix, Settings& table) {
  for (std::size_t i = 0; i < form.keys().size(); ++i) {
    const std::string field = prefix + form.keys()[i];
    const Datum& value = form.items()[i];
    const Place place = place_of(field, table, form.keys()[i]);
    try {
      Settings& setting = table.child(form.keys()[i], place);
      const SettingType type = setting.declaration().type;
      if (type == SettingType::entries) {
        fill_entries(value, field, setting);
      } else if (type == SettingType::open) {
        fill_open_table(value, field, setting);
      } else if (type == SettingType::table) {
        fill_table(value, field + '/', setting);
      } else {
        if (type == SettingType::path) fields_.back().paths = texts_of(value);
        std::ranges::for_each(fields_.back().paths, check_path_is_allowed);
        setting.assign(texts_of(value), place);
      }
    } catch (const InputError& fault) {
      faults_.push_back(remark(fault.what()).set("field", field));
    }
  }
}

void FilledForm::fill_entries(const Datum& form, const std::string& field, Settings& list) {
  for (std::size_t i = 0; i < form.items().size(); ++i) {
    const Datum& entry = form.items()[i];
    const std::string entry_field = fmt::format("{}/{}", field, i);
    const std::string name = entry["name"].is_null() ? std::to_string(i) : entry["name"].text();
    const std::size_t before = list.size();
    Settings& added = list.child(name, place_of(entry_field, list, name));
    if (list.size() > before) {
      fill_table(entry, entry_field + '/', added);
    } else {
      faults_.push_back(remark(fmt::format("another is named {}", quote(name))).set("field", entry_field + "/name"));
    }
  }
}

void FilledForm::fill_open_table(const Datum& form, const std::string& field, Settings& table) {
  for (std::size_t i = 0; i < form.items().size(); ++i) {
    const std::string& key = form.items()[i]["key"].text();
    const std::string key_field = fmt::format("{}/{}/key", field, i);
    const Place place = place_of(key_field, table, key);
    try {
      Settings& setting = table.at(key, place);
      if (!setting.values().empty()) throw InputError("{} is set twice", quote(key));
      setting.assign({form.items()[i]["value"].text()}, place);
    } catch (const InputError& fault) {
      faults_.push_back(remark(fault.what()).set("field", key_field));
    }
  }
}

std::string FilledForm::field_named_in(std::string_view message) const {
  for (const Setting& table : settings_.declaration().members) {
    if (message.ends_with(fmt::format("[{}]", table.name))) return std::string(table.name);
  }
  const auto names = [&](const std::string& path) { return message.starts_with(printable(path) + ':'); };
  const auto found =
      std::ranges::find_if(fields_, [&](const Field& it) { return std::ranges::any_of(it.paths, names); });
  return found == fields_.end() ? "" : found->name;
}

Datum FilledForm::remark(std::string_view message) const {
  Field concerned;
  std::string text(take_until(message, form_source.front()));
  while (!message.empty()) {
    take_until(message, ':');
    const auto line = static_cast<std::size_t>(parse_integer(take_while(message, is_digit)).value_or(0));
    if (concerned.name.empty() && line >= 1 && line <= fields_.size()) concerned = fields_[line - 1];
    if (message.starts_with(": ")) message.remove_prefix(2);
    text += take_until(message, form_source.front());
  }
  const std::filesystem::path folder = std::filesystem::current_path();
  if (folder.has_relative_path()) erase_all(text, folder.string() + '/');
  const auto about = [](const std::string& field, std::string_view words) {
    return Datum().set("field", field).set("message", words);
  };
  if (concerned.name.empty()) return about(field_named_in(text), text);
  if (!text.starts_with(concerned.key)) return about(concerned.name, text);

  // A setting that was not given has its table's place, and the message begins with its own key.
  std::string_view rest = std::string_view(text).substr(concerned.key.size());
  std::string below(take_while(rest, [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; }));
  if (!below.empty() && !below.starts_with('.')) return about(concerned.name, text);
  std::ranges::replace(below, '.', '/');
  return about(concerned.name + below,
               rest.starts_with(": ") ? std::string(rest.substr(2)) : "this" + std::string(rest));
}

}  // namespace gridwright::ui
