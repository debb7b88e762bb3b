#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

std::optional<double> take_number(std::string_view& rest) {
  if (rest.starts_with('+') && !rest.starts_with("+-")) rest.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return {};
  rest = trim(rest.substr(end - rest.data()));
  return value + 0.0;  // Turns -0 into 0.
}

std::optional<Seconds> seconds_in(std::string_view unit) {
  if (is_one_of(unit, "s sec secs second seconds")) return 1;
  if (is_one_of(unit, "m min mins minute minutes")) return minute;
  if (is_one_of(unit, "h hr hrs hour hours")) return hour;
  if (is_one_of(unit, "d day days")) return day;
  if (is_one_of(unit, "w week weeks")) return 7 * day;
  if (is_one_of(unit, "y year years")) return 365 * day;
  if (is_one_of(unit, "ms")) return 1e-3;
  if (is_one_of(unit, "us")) return 1e-6;
  if (is_one_of(unit, "ns")) return 1e-9;
  return {};
}

std::optional<Seconds> parse_unit_duration(std::string_view text) {
  Seconds total = 0;
  do {
    const auto count = take_number(text);
    const auto unit = seconds_in(take_while(text, is_letter));
    if (!count || !unit || *count < 0) return {};
    total += *count * *unit;
    text = trim(text);
  } while (!text.empty());
  return total;
}

std::optional<Seconds> parse_clock_duration(std::string_view text) {
  constexpr std::array<Seconds, 4> units{day, hour, minute, 1};
  std::array<double, 4> fields{};
  std::size_t count = 0;
  bool has_days = false;
  while (true) {
    const auto field = parse_number(take_while(text, [](char c) { return is_digit(c) || c == '.'; }));
    if (!field || count == fields.size()) return {};
    fields[count++] = *field;
    if (text.empty()) break;
    if (text.front() == '-' && count == 1) {
      has_days = true;
    } else if (text.front() != ':') {
      return {};
    }
    text.remove_prefix(1);
  }
  if (!has_days && count < 3) return {};
  const std::size_t first_unit = has_days ? 0 : units.size() - count;
  Seconds total = 0;
  for (std::size_t i = 0; i < count; ++i) total += fields[i] * units[first_unit + i];
  return total;
}

/// `2 days 01:30:00`, as pandas writes it, or with Python's comma.
std::optional<Seconds> parse_days_and_clock(std::string_view text) {
  const auto days = take_number(text);
  if (!days || *days < 0 || !is_one_of(take_while(text, is_letter), "day days")) return {};
  if (text.starts_with(',')) text.remove_prefix(1);
  const auto rest = parse_clock_duration(trim(text));
  return rest ? std::optional(*days * day + *rest) : rest;
}

/// The factor of "", "k", "Ki", "M", "Mi", ...; `base` applies where there is no "i".
std::optional<double> prefix_factor(std::string_view prefix, double base) {
  if (prefix.empty()) return 1;
  const std::size_t power = std::string_view("kmgtpe").find(to_lower(prefix.front()));
  const bool binary = equal_ignoring_case(prefix.substr(1), "i");
  if (power == std::string_view::npos || (prefix.size() > 1 && !binary)) return {};
  return std::pow(binary ? 1024 : base, static_cast<double>(power + 1));
}

std::optional<double> scaled(std::optional<double> count, std::optional<double> factor) {
  if (!count || !factor || *count < 0 || !std::isfinite(*count * *factor)) return {};
  return *count * *factor;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  const auto value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error == std::errc() && end == text.data() + text.size()) return whole;
  const auto value = parse_number(text);
  if (!value || *value != std::trunc(*value) || std::abs(*value) > 0x1p53) return {};
  return static_cast<std::int64_t>(*value);
}

std::optional<bool> parse_flag(std::string_view text) {
  if (is_one_of(trim(text), "true yes y on 1")) return true;
  if (is_one_of(trim(text), "false no n off 0")) return false;
  return {};
}

std::optional<Seconds> parse_duration(std::string_view text) {
  text = trim(text);
  auto length = parse_number(text);
  if (!length) length = parse_clock_duration(text);
  if (!length) length = parse_unit_duration(text);
  if (!length) length = parse_days_and_clock(text);
  return length && *length >= 0 && *length <= longest_time ? length : std::nullopt;
}

std::optional<double> parse_bytes(std::string_view text, double bare_unit) {
  text = trim(text);
  const auto count = take_number(text);
  if (text.empty()) return scaled(count, bare_unit);
  if (to_lower(text.back()) != 'b') return scaled(count, prefix_factor(text, 1024));
  return scaled(count, prefix_factor(text.substr(0, text.size() - 1), 1000));
}

std::optional<double> parse_bandwidth(std::string_view text, double bare_unit) {
  constexpr std::array<std::pair<std::string_view, double>, 5> units{
      {{"Bps", 1}, {"B/s", 1}, {"bps", 0.125}, {"bit/s", 0.125}, {"b/s", 0.125}}};
  text = trim(text);
  const auto count = take_number(text);
  if (text.empty()) return scaled(count, bare_unit);
  for (const auto& [unit, bytes] : units) {
    if (!text.ends_with(unit)) continue;
    return scaled(count, scaled(bytes, prefix_factor(text.substr(0, text.size() - unit.size()), 1000)));
  }
  return {};
}

std::string format_number(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > first_digit + 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string format_duration(Seconds length) {
  if (length < 0) return "-" + format_duration(-length);
  if (!std::isfinite(length)) return "unlimited";
  if (length < minute - 0.05) return fmt::format("{:.3g} s", length);
  const auto two_units = [length](Seconds large, std::string_view large_name, Seconds small, std::string_view name) {
    const double count = std::round(length / small);
    const double rest = std::fmod(count, large / small);
    const std::string first = fmt::format("{} {}", format_number(std::floor(count * small / large)), large_name);
    return rest == 0 ? first : fmt::format("{} {:.0f} {}", first, rest, name);
  };
  if (length < hour - 0.5) return two_units(minute, "min", 1, "s");
  if (length < day - minute / 2) return two_units(hour, "h", minute, "min");
  return two_units(day, "d", hour, "h");
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_number(static_cast<double>(count)), noun, count == 1 ? "" : "s");
}

}  // namespace gridwright
