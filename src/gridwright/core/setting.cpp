#include <algorithm>
#include <cmath>
#include <optional>

#include <gridwright/core/distribution.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/setting.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

using enum SettingType;

std::optional<double> parse_as(SettingType type, std::string_view value) {
  const auto widen = [](auto parsed) { return parsed ? std::optional(static_cast<double>(*parsed)) : std::nullopt; };
  switch (type) {
    case flag:
      return widen(parse_flag(value));
    case integer:
      return widen(parse_integer(trim(value)));
    case duration:
      return is_one_of(value, "unlimited infinite inf") ? forever : parse_duration(value);
    case bytes:
      return parse_bytes(value);
    case mebibytes: {
      const auto size = parse_bytes(value, mebibyte);
      return size ? std::optional(*size / mebibyte) : size;
    }
    case bandwidth:
      return parse_bandwidth(value);
    default:
      return parse_number(value);
  }
}

std::string hyphenated(std::string_view word) {
  std::string spelt(word);
  std::ranges::replace(spelt, '_', '-');
  return spelt;
}

std::string bounds_of(const Setting& setting) {
  const auto shown = [](double bound) {
    return bound == std::trunc(bound) ? format_number(bound) : fmt::format("{}", bound);
  };
  const bool has_most = std::isfinite(setting.most);
  if (setting.must_be_positive) return has_most ? " above 0, up to " + shown(setting.most) : " above 0";
  if (has_most && std::isfinite(setting.least)) return " from " + shown(setting.least) + " to " + shown(setting.most);
  const bool goes_without_saying = setting.least == any_sign || (setting.least == 0 && setting.type > number);
  return goes_without_saying ? "" : " of at least " + shown(setting.least);
}

/// What may be typed, without the units' examples and the bounds that only keep sums finite.
std::string brief_expectation(Setting setting) {
  constexpr double vast = 1e12;
  if (setting.most >= vast) setting.most = std::numeric_limits<double>::infinity();
  if (setting.least <= -vast) setting.least = any_sign;
  std::string words = setting.expectation();
  if (setting.type == duration) words.resize(words.find(", such as"));
  return (setting.is_list ? "a list, each " : "") + words +
         (setting.unit.empty() ? "" : fmt::format(" ({})", setting.unit));
}

/// A group whose help says that it is as another is described there.
bool repeats_another(const Setting& group) { return group.help.starts_with("As "); }

/// Neighbours of which the same is said share a row.
std::string rows_of(const Setting& group) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Setting& setting : group.members) {
    if (setting.is_group() ? !repeats_another(setting) : group.type == entries && setting.name == "name") continue;
    const std::string fallback = setting.fallback.empty() ? "" : fmt::format("`{}`", setting.fallback);
    std::string cells = fmt::format("{} | {} | {}", brief_expectation(setting), fallback, setting.help);
    if (rows.empty() || rows.back().second != cells) rows.emplace_back("", std::move(cells));
    rows.back().first += fmt::format("{}`{}`", rows.back().first.empty() ? "" : ", ", setting.name);
  }
  std::string text = rows.empty() ? "" : "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const auto& [keys, cells] : rows) text += fmt::format("| {} | {} |\n", keys, cells);
  return text;
}

void describe_group(const Setting& group, const std::string& prefix, std::string& page) {
  page += rows_of(group);
  for (const Setting& setting : group.members) {
    if (!setting.is_group() || repeats_another(setting)) continue;
    const std::string key = prefix + std::string(setting.name) + (setting.type == entries ? ".NAME" : "");
    page += fmt::format("\n{} `{}`\n\n{}\n", prefix.empty() ? "##" : "###", key, setting.help);
    describe_group(setting, key + ".", page);
  }
}

}  // namespace

const Setting* Setting::member(std::string_view member_name) const {
  const auto found = std::ranges::find(members, member_name, &Setting::name);
  if (found != members.end()) return &*found;
  return !members.empty() && members.back().name == any_name ? &members.back() : nullptr;
}

double Setting::to_number(std::string_view text) const {
  const auto parsed = parse_as(type, text);
  const bool is_exact = type != integer || std::abs(parsed.value_or(0)) < 0x1p53;
  if (!parsed || !is_exact || *parsed < least || *parsed > most || (must_be_positive && *parsed <= 0)) {
    throw InputError("{} is not {}", quote(text), expectation());
  }
  return *parsed;
}

std::string Setting::checked(std::string_view text) const {
  if (type == choice) {
    if (contains(choices, text)) return std::string(text);
    for (const std::string_view option : choices) {
      if (equal_ignoring_case(hyphenated(option), hyphenated(trim(text)))) return std::string(option);
    }
    if (!choices.empty() && choices.back() == any_name) return std::string(text);
    throw InputError("unknown value {}; {}", quote(text), suggest(text, choices));
  }
  if (type == flag) return to_number(text) != 0 ? "true" : "false";
  if (type == distribution) static_cast<void>(Distribution(text));
  if (type < SettingType::text) static_cast<void>(to_number(text));
  return std::string(text);
}

std::string Setting::expectation() const {
  switch (type) {
    case flag:
      return "true or false";
    case integer:
      return "a whole number" + bounds_of(*this);
    case number:
      return "a number" + bounds_of(*this);
    case duration:
      return "a duration" + bounds_of(*this) + ", such as 90m or 1-12:00:00";
    case bytes:
      return "a size" + bounds_of(*this) + ", in bytes or as 4GiB";
    case mebibytes:
      return "a size" + bounds_of(*this) + ", in MiB or as 4GiB";
    case bandwidth:
      return "a rate" + bounds_of(*this) + ", in bytes a second or as 1Gbps";
    case choice:
      return "one of " + join(choices, ", ");
    case path:
      return "a path";
    case distribution:
      return "a constant or a distribution";
    case SettingType::text:
      return "text";
    case entries:
      return "a list of tables";
    default:
      return "a table";
  }
}

Setting table_setting(std::string_view name, std::string_view help, std::vector<Setting> members) {
  return {.name = name, .type = table, .help = help, .members = std::move(members)};
}

Setting entries_setting(std::string_view name, std::string_view help, std::vector<Setting> members) {
  members.insert(members.begin(),
                 {"name", text, "", "What keys and results call this entry; by default its position from 0."});
  return {.name = name, .type = entries, .help = help, .members = std::move(members)};
}

Setting choice_setting(std::string_view name, std::vector<std::string_view> choices, std::string_view help) {
  return {.name = name, .type = choice, .fallback = choices.front(), .help = help, .choices = std::move(choices)};
}

std::string settings_reference(const Setting& root) {
  std::string page;
  describe_group(root, "", page);
  return page;
}

}  // namespace gridwright
