#include <algorithm>
#include <optional>
#include <sstream>

#include <toml++/toml.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

template <class Printable>
std::string printed(Printable value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

class Reader {
 public:
  Reader(std::string file, std::string folder) : file_(std::move(file)), folder_(std::move(folder)) {}

  void read_table(const toml::table& table, Settings& settings) const {
    // toml++ sorts keys by name; entries and messages should follow the file.
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [key, value] : table) members.emplace_back(&key, &value);
    std::ranges::sort(members, [](auto a, auto b) { return a.first->source().begin < b.first->source().begin; });
    for (const auto& [key, value] : members)
      read(*value, settings.child(key->str(), {file_, key->source().begin.line}));
  }

 private:
  [[nodiscard]] Place place_of(const toml::node& node) const { return {file_, node.source().begin.line}; }

  void read(const toml::node& node, Settings& settings) const {
    const toml::array* array = node.as_array();
    const toml::table* table = node.as_table();
    if (settings.is_entry_list() && array != nullptr) {
      for (const toml::node& entry : *array) read_entry(entry, settings);
    } else if (settings.is_entry_list() && table != nullptr && !is_keyed_by_name(*table, settings.declaration())) {
      read_entry(node, settings);
    } else if (table != nullptr) {
      read_table(*table, settings);
    } else {
      std::vector<std::string> values;
      if (array == nullptr) values.push_back(text_of(node, settings));
      for (std::size_t i = 0; array != nullptr && i < array->size(); ++i)
        values.push_back(text_of((*array)[i], settings));
      settings.assign(std::move(values), place_of(node), folder_);
    }
  }

  /// Tells `[site.R0]` from `[site]` written for `[[site]]`.
  static bool is_keyed_by_name(const toml::table& table, const Setting& entry) {
    return std::all_of(table.begin(), table.end(), [&](const auto& member) {
      return member.second.is_table() && entry.member(member.first.str()) == nullptr;
    });
  }

  void read_entry(const toml::node& node, Settings& list) const {
    const toml::table* table = node.as_table();
    if (table == nullptr) throw InputError(place_of(node), "each entry of {} must be a table", list.key());
    const toml::node* named = table->get("name");
    const std::size_t before = list.size();
    Settings& entry = list.child(named != nullptr ? text_of(*named, list) : std::to_string(before), place_of(node));
    if (list.size() == before) {
      throw InputError(place_of(node), "{} already has an entry named {}", list.key(), quote(entry.name()));
    }
    read_table(*table, entry);
  }

  [[nodiscard]] std::string text_of(const toml::node& node, const Settings& settings) const {
    if (!node.is_value()) throw InputError(place_of(node), "{} takes plain values, not nested ones", settings.key());
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
    return printed(toml::node_view(node));
  }

  std::string file_;
  std::string folder_;
};

/// toml++ limits the nesting of values, but follows the parts of a key until the stack overflows.
void check_key_lengths(std::string_view text, const std::string& file) {
  constexpr int most_key_parts = 100;
  int parts = 1;
  for (std::string_view rest = text; !rest.empty();) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '"' || next == '\'' || next == '#') {
      bool is_escaped = false;
      take_while(rest, [&](char c) {
        const bool goes_on = c != '\n' && (c != next || next == '#' || is_escaped);
        is_escaped = next == '"' && c == '\\' && !is_escaped;
        return goes_on;
      });
      if (rest.starts_with(next)) rest.remove_prefix(1);
    }
    if (next == '\n' || next == '=' || next == ',') parts = 1;
    if (next == '.' && ++parts > most_key_parts)
      throw InputError(Place{file, 1 + count_lines({text.data(), rest.data()})}, "a key has more than {} parts",
                       most_key_parts);
  }
}

std::string string_literal(const std::string& text) {
  const toml::value value(text);
  return printed(toml::toml_formatter(value, toml::format_flags::allow_unicode_strings));
}

std::string key_literal(const std::string& name) {
  const auto is_bare = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  return std::ranges::all_of(name, is_bare) ? name : string_literal(name);
}

std::string value_literal(const Setting& setting, const std::string& text) {
  if (setting.type == SettingType::flag) return text;
  const auto number = setting.type < SettingType::text ? parse_number(text) : std::nullopt;
  if (!number) return string_literal(text);
  return std::abs(*number) < 0x1p53 ? fmt::format("{}", *number) : fmt::format("{:.17e}", *number);
}

/// Without a folder, the values that were read are written; with one, all values, and paths relative to it.
using Folder = std::optional<std::string>;

std::string assignment(const Settings& setting, const Folder& folder) {
  const bool is_relative = folder && setting.declaration().type == SettingType::path;
  std::vector<std::string> literals;
  literals.reserve(setting.values().size());
  for (const std::string& value : setting.values())
    literals.push_back(value_literal(setting.declaration(), is_relative ? path_from(*folder, value) : value));
  const std::string items = join(literals, ", ");
  return fmt::format("{} = {}\n", key_literal(setting.name()),
                     setting.declaration().is_list ? "[" + items + "]" : items);
}

/// An entry's name is written apart from its values, since `--set` gives it through the key alone.
std::string write_table(const Settings& table, const std::string& path, bool is_entry, const Folder& folder) {
  std::string values;
  std::string tables;
  for (const Settings* child : table.children()) {
    const std::string child_path = (path.empty() ? "" : path + ".") + key_literal(child->name());
    if (child->is_entry_list()) {
      std::size_t position = 0;
      for (const Settings* entry : child->children()) {
        if (!folder && !entry->was_read()) continue;
        tables += fmt::format("\n[[{}]]\n", child_path);
        if (entry->name() != std::to_string(position++)) tables += "name = " + string_literal(entry->name()) + "\n";
        tables += write_table(*entry, child_path, true, folder);
      }
    } else if (child->values().empty()) {
      tables += write_table(*child, child_path, false, folder);
    } else if (folder ? !is_entry || child->name() != "name" : child->was_read()) {
      values += assignment(*child, folder);
    }
  }
  // An empty table can say something: `[broker]` gives every user one.
  const bool is_bare = folder && tables.empty() && table.declaration().is_group();
  const bool needs_heading = (!values.empty() || is_bare) && !path.empty() && !is_entry;
  return (needs_heading ? fmt::format("\n[{}]\n", path) : "") + values + tables;
}

/// The parser's words, unless the line has one of the usual slips.
std::string cause_of(const toml::parse_error& fault, std::string_view line) {
  if (const std::string_view remedy = look_alike_remedy(line); !remedy.empty()) return std::string(remedy);
  take_until(line, '=');
  const std::string_view value = trim(take_until(line, '#'));
  const auto is_made_of = [&](std::string_view marks) { return value.find_first_not_of(marks) == value.npos; };
  if (value.starts_with('"') && value.find('\\') != value.npos) return "write a backslash twice, or use single quotes";
  if (value.find(',') != value.npos && is_made_of("0123456789.,"))
    return "write a number with a decimal point and no commas, and a list in [brackets]";
  const bool is_bare = !value.empty() && value.find_first_of("\"'[{") == value.npos && !parse_number(value);
  if (is_bare && value != "true" && value != "false" && fault.description().find("redefine") == value.npos)
    return "text and values with a unit need quotes, and true and false small letters";
  return printable(fault.description());
}

}  // namespace

void read_settings(Input& input, const std::string& folder, Settings& settings) {
  const std::string text = input.read_all(std::size_t{256} << 20);
  check_key_lengths(text, input.name());
  try {
    Reader(input.name(), folder).read_table(toml::parse(text), settings);
  } catch (const toml::parse_error& fault) {
    std::string_view rest = text;
    std::string_view line;
    for (std::size_t i = 0; i < fault.source().begin.line; ++i) line = take_until(rest, '\n');
    throw InputError(Place{input.name(), fault.source().begin.line}, "{} is not valid TOML: {}", quote(trim(line)),
                     cause_of(fault, line));
  }
}

std::string resolved_toml(const Settings& settings) { return write_table(settings, "", false, {}); }

std::string given_toml(const Settings& settings, const std::string& folder) {
  return write_table(settings, "", false, folder);
}

}  // namespace gridwright
