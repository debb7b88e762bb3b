#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/records.hpp>

namespace gridwright::slurm {

std::string_view to_string(Kind kind) {
  return std::array{"",        "SchedulerParameters", "node",  "partition", "qos", "account", "user", "reservation",
                    "NodeSet", "DownNodes",           "event", "switch",    "gres"}[static_cast<std::size_t>(kind)];
}

bool is_unlimited(std::string_view text) { return is_one_of(text, "UNLIMITED INFINITE -1"); }

std::string Entry::name() const {
  if (kind == Kind::global) return key;
  return owner.empty() ? fmt::format("{}.{}", to_string(kind), key)
                       : fmt::format("{}.{}.{}", to_string(kind), owner, key);
}

InputError Entry::malformed(std::string_view expectation) const {
  return {place, "{}{}: {} is not {}", is_override() ? "config." : "", printable(name()), quote(value), expectation};
}

double Entry::number_of(std::string_view text, double least, double most) const {
  const std::optional<double> parsed = parse_number(text);
  if (!parsed || *parsed < least || *parsed > most)
    throw malformed(fmt::format("{} from {} to {}", text == value ? "a number" : "made of numbers",
                                format_number(least), format_number(most)));
  return *parsed;
}

std::int32_t Entry::count(double least, double most) const {
  const double parsed = number(least, most);
  if (parsed != std::floor(parsed)) throw malformed("a whole number");
  return static_cast<std::int32_t>(parsed);
}

bool Entry::flag() const {
  if (const std::optional<bool> parsed = parse_flag(value)) return *parsed;
  throw malformed("YES or NO");
}

double Entry::mebibytes_of(std::string_view text) const {
  if (const std::optional<double> bytes = parse_bytes(text, mebibyte)) return *bytes / mebibyte;
  throw malformed("an amount of memory, such as 4000 (MiB) or 4G");
}

Seconds Entry::duration(Seconds unit) const {
  if (is_unlimited(value)) return forever;
  std::optional<Seconds> length;
  if (const std::optional<double> bare = parse_number(value)) {
    length = *bare * unit;
  } else if (std::ranges::count(value, ':') == 1 && value.find('-') == std::string::npos) {
    std::string_view seconds = value;
    const std::optional<double> minutes = parse_number(take_until(seconds, ':'));
    if (const std::optional<double> rest = parse_number(seconds); minutes && rest) length = *minutes * minute + *rest;
  } else {
    length = parse_duration(value);
  }
  if (!length || *length < 0 || *length > longest_time)
    throw malformed(fmt::format("a time, such as 90 ({}), 1:30:00 or 2-12", unit == minute ? "minutes" : "seconds"));
  return *length;
}

std::vector<std::string> Entry::list() const {
  const std::vector<std::string_view> items = split(value, ",");
  return {items.begin(), items.end()};
}

std::vector<std::string> Entry::hosts() const {
  try {
    return expand_host_list(value);
  } catch (const InputError& fault) {
    throw InputError(place, "{}", fault.what());
  }
}

bool Entry::has(std::string_view words) const {
  return std::ranges::any_of(split(value, ","), [words](std::string_view item) { return is_one_of(item, words); });
}

void Entry::expect_only(std::string_view known) {
  std::vector<std::string_view> others = split(value, ",");
  std::erase_if(others, [known](std::string_view item) { return is_one_of(item, known); });
  if (others.empty()) return;
  judge(Effect::not_modelled, fmt::format("{} is left out{}", quote(join(others, ",")),
                                          is_override() ? "; " + suggest(others.front(), split(known, " ")) : ""));
}

std::size_t Entry::choice(std::initializer_list<std::string_view> choices) const {
  std::vector<std::string_view> names;
  for (std::string_view spellings : choices) {
    if (is_one_of(value, spellings)) return names.size();
    names.push_back(take_until(spellings, ' '));
  }
  throw malformed("one of " + join(names, ", "));
}

}  // namespace gridwright::slurm
