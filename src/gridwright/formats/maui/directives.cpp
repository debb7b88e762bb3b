#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/maui/directives.hpp>

namespace gridwright::maui {
namespace {

/// Splits at blanks outside quotes, and drops the quotes.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  char quote_mark = 0;
  bool is_in_word = false;
  for (const char c : text) {
    if (quote_mark == 0 && is_blank(c)) {
      is_in_word = false;
      continue;
    }
    // Blanks around an equals sign do not part it from its name and value.
    if (!is_in_word && (words.empty() || (c != '=' && !words.back().ends_with('=')))) words.emplace_back();
    is_in_word = true;
    if (c == quote_mark || (quote_mark == 0 && (c == '"' || c == '\''))) {
      quote_mark = quote_mark == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

/// Upper case, except for a name in brackets: MAXPROC[USER:bob].
std::string attribute_name(std::string_view text) {
  const std::size_t name = std::min(text.find(':'), text.size());
  return to_upper(text.substr(0, name)) + std::string(text.substr(name));
}

}  // namespace

std::string Directive::key() const {
  return fmt::format("{}{}{}", name, index.empty() ? "" : "[" + index + "]", attribute.empty() ? "" : "." + attribute);
}

InputError Directive::malformed(std::string_view expectation) const {
  return {place, "{} is {}, which is not {}", printable(key()), quote(value), expectation};
}

double Directive::number(double least, double most) const {
  const auto parsed = parse_number(value);
  if (!parsed) throw malformed("a number");
  if (*parsed < least || *parsed > most) throw malformed(fmt::format("between {} and {}", least, most));
  return *parsed;
}

std::int32_t Directive::count(double most) const {
  if (!parse_integer(value)) throw malformed("a whole number");
  return static_cast<std::int32_t>(number(0, most));
}

bool Directive::flag() const {
  const auto parsed = parse_flag(value);
  if (!parsed) throw malformed("TRUE or FALSE");
  return *parsed;
}

Seconds Directive::duration_of(std::string_view text) const {
  if (is_one_of(text, "INFINITY UNLIMITED")) return forever;
  // Maui reads two fields as hours and minutes, and Moab as minutes and seconds.
  std::string full(text);
  if (std::ranges::count(text, ':') == 1) full = is_moab ? "0:" + full : full + ":0";
  const auto parsed = parse_duration(full);
  if (!parsed) throw malformed("a duration such as 1:30:00");
  return *parsed;
}

std::vector<std::string> Directive::list() const {
  const std::vector<std::string_view> items = split(value, ",: \t");
  return {items.begin(), items.end()};
}

std::size_t Directive::choice(std::initializer_list<std::string_view> choices) const {
  std::vector<std::string_view> names;
  for (std::string_view spellings : choices) {
    if (is_one_of(value, spellings)) return names.size();
    names.push_back(take_until(spellings, ' '));
  }
  throw InputError(place, "{} has no value {}; {}", printable(key()), quote(value), suggest(value, names));
}

Directives::Directives(std::span<const ConfigFile> files, std::span<const Override> overrides) {
  const auto on_line = [this](std::string_view line, const Place& place) { add_line(line, place); };
  for (const ConfigFile& file : files) for_each_config_line(file, "#INCLUDE", on_line);
  const bool is_moab =
      std::ranges::any_of(directives_, [](const Directive& each) { return is_one_of(each.name, "SCHEDCFG ADMINCFG"); });
  const std::size_t from_files = directives_.size();
  for (const Override& setting : overrides) add_override(setting);
  for (std::size_t i = 0; i < directives_.size(); ++i) {
    directives_[i].is_moab = is_moab;
    directives_[i].is_override = i >= from_files;
  }
}

void Directives::add_line(std::string_view line, const Place& place) {
  Directive directive{.name = to_upper(take_while(line, [](char c) { return !is_blank(c) && c != '[' && c != '='; })),
                      .place = place};
  line = trim(line);
  if (line.starts_with('[')) {
    if (line.find(']') == std::string_view::npos)
      throw InputError(place, "the bracket after {} is not closed", quote(directive.name));
    directive.index = trim(take_until(line, ']').substr(1));
  }
  take_while(line, [](char c) { return is_blank(c) || c == '='; });
  if (directive.name.ends_with("CFG")) return add_attributes(std::move(directive), line);

  // Old files give each attribute of a standing reservation a line of its own.
  if (directive.name.starts_with("SR") && !directive.index.empty()) {
    directive.attribute = directive.name.substr(2);
    directive.name = "SRCFG";
  }
  directive.value = line;
  directives_.push_back(std::move(directive));
}

void Directives::add_attributes(Directive directive, std::string_view text) {
  const std::size_t first = directives_.size();
  for (const std::string& word : words_of(text)) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos && directives_.size() > first) {
      directives_.back().value += (directives_.back().value.ends_with(',') ? "" : ",") + word;
      continue;
    }
    directive.attribute = attribute_name(std::string_view(word).substr(0, sign));
    directive.value = sign == std::string::npos ? "" : word.substr(sign + 1);
    directives_.push_back(directive);
  }
}

/// `NAME`, `NAME[index].ATTRIBUTE` and `NAME.index.ATTRIBUTE` all become lines.
void Directives::add_override(const Override& setting) {
  std::string_view rest = setting.key;
  std::string line(take_while(rest, [](char c) { return c != '[' && c != '.'; }));
  if (!rest.empty()) {
    const char close = rest.front() == '[' ? ']' : '.';
    rest.remove_prefix(1);
    line += fmt::format("[{}]", take_until(rest, close));
    take_while(rest, [](char c) { return c == '.' || c == ' '; });
  }
  const std::size_t before = directives_.size();
  add_line(
      rest.empty() ? fmt::format("{} {}", line, setting.value) : fmt::format("{} {}='{}'", line, rest, setting.value),
      setting.place);
  if (directives_.size() == before) throw InputError(setting.place, "config.{} lacks a value", printable(setting.key));
}

Directive* Directives::take(std::string_view names) {
  Directive* last = nullptr;
  for (Directive& directive : directives_) {
    if (!is_one_of(directive.name, names)) continue;
    if (last != nullptr) last->judge(Effect::irrelevant, "a later setting replaces it");
    (last = &directive)->judge(Effect::modelled);
  }
  return last;
}

std::vector<Directive*> Directives::all(std::string_view name) {
  std::vector<Directive*> found;
  for (Directive& directive : directives_) {
    if (directive.name == name) found.push_back(&directive);
  }
  return found;
}

}  // namespace gridwright::maui
