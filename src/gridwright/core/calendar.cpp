#include <array>
#include <cmath>

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

absl::CivilSecond whole_seconds(const CivilTime& civil) {
  return absl::CivilSecond(civil.year, civil.month, civil.day, civil.hour, civil.minute,
                           static_cast<int>(civil.second));
}

bool take(std::string_view& rest, char wanted) {
  if (rest.empty() || to_lower(rest.front()) != wanted) return false;
  rest.remove_prefix(1);
  return true;
}

/// A number of one to four digits; -1 if there is none.
int small_number(std::string_view digits) {
  if (digits.empty() || digits.size() > 4) return -1;
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

/// Seconds east of Greenwich, from `Z`, `UTC`, `+1`, `+0130` or `UTC-01:30`.
std::optional<int> parse_offset(std::string_view text) {
  const std::string_view name = take_while(text, is_letter);
  if (!name.empty() && !is_one_of(name, "z utc gmt")) return {};
  if (text.empty()) return name.empty() ? std::nullopt : std::optional(0);
  const bool west = take(text, '-');
  if (!west && !take(text, '+')) return {};
  const std::string_view digits = take_while(text, is_digit);
  const int hours = small_number(digits.substr(0, 2));
  int minutes = digits.size() > 2 ? small_number(digits.substr(2)) : 0;
  if (take(text, ':')) minutes = small_number(take_while(text, is_digit));
  if (!text.empty() || hours < 0 || hours > 14 || minutes < 0 || minutes > 59) return {};
  return (west ? -60 : 60) * (hours * 60 + minutes);
}

int month_number(std::string_view name) {
  constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                    "may",       "june",     "july",     "august",
                                                    "september", "october",  "november", "december"};
  const std::string lower = to_lower(name);
  for (int month = 0; month < 12; ++month) {
    if (lower.size() >= 3 && months[month].starts_with(lower)) return month + 1;
  }
  return -1;
}

constexpr std::string_view order_remedy = "write year-month-day, or set workload.date_order to dmy or mdy";

/// Whether `first` is the day in a date that ends with the year.
bool starts_with_day(std::string_view text, int first, int second, DateOrder order) {
  if (order != DateOrder::unknown) return order == DateOrder::day_first;
  if (first > 12 || first == second || text.substr(0, 3).find('.') != std::string_view::npos) return true;
  if (second > 12) return false;
  throw InputError("{} could be day/month or month/day; {}", quote(text), order_remedy);
}

std::optional<CivilTime> take_day(std::string_view& rest, DateOrder order) {
  const std::string_view text = rest;
  std::array<std::string_view, 3> parts;
  std::array<int, 3> values{-1, -1, -1};
  for (std::size_t i = 0; i < parts.size() && !rest.empty(); ++i) {
    if (i > 0) take_while(rest, [](char c) { return c == '-' || c == '/' || c == '.' || c == ',' || c == ' '; });
    const bool named = !rest.empty() && is_letter(rest.front());
    parts[i] = take_while(rest, named ? is_letter : is_digit);
    values[i] = named ? month_number(parts[i]) : small_number(parts[i]);
    if (values[i] < 0) return {};
  }
  const auto is_year = [&](std::size_t i) { return parts[i].size() == 4 && is_digit(parts[i].front()); };
  if (is_year(0) && text.find('.') != 4 && !parts[1].empty() && parts[2].empty()) return {{values[0], values[1]}};
  if (parts[2].empty() || is_letter(parts[2].front())) return {};
  if (is_year(0)) return {{values[0], values[1], values[2]}};
  if (!is_year(2)) {
    const bool is_named = is_letter(parts[0].front()) || is_letter(parts[1].front());
    const char mark = text[parts[0].size()];
    if (parts[2].size() != 2 || (!is_named && mark != '/' && mark != '.')) return {};
    if (!is_named && mark == '/' && order == DateOrder::unknown && values[1] <= 12)
      throw InputError("{} could begin with its day, month or year; {}", quote(text), order_remedy);
    constexpr int first_of_the_last_century = 69;  // As in POSIX.
    values[2] += values[2] < first_of_the_last_century ? 2000 : 1900;
  }
  const bool day_first =
      is_letter(parts[1].front()) || (is_digit(parts[0].front()) && starts_with_day(text, values[0], values[1], order));
  return {{values[2], values[day_first ? 1 : 0], values[day_first ? 0 : 1]}};
}

bool take_time_of_day(std::string_view& rest, CivilTime& civil) {
  if (!take(rest, 't')) take_while(rest, [](char c) { return c == '/' || c == ',' || c == ' ' || c == '-'; });
  civil.hour = small_number(take_while(rest, is_digit));
  if (!take(rest, ':')) return false;
  civil.minute = small_number(take_while(rest, is_digit));
  if (take(rest, ':')) {
    civil.second = parse_number(take_while(rest, [](char c) { return is_digit(c) || c == '.'; })).value_or(-1);
  }
  rest = trim(rest);
  if (is_one_of(rest.substr(0, 2), "am pm")) {
    if (civil.hour < 1 || civil.hour > 12) return false;
    civil.hour = civil.hour % 12 + (to_lower(rest.front()) == 'p' ? 12 : 0);
    rest = trim(rest.substr(2));
  }
  const bool is_end_of_day = civil.hour == 24 && civil.minute == 0 && civil.second == 0;
  return is_end_of_day || (civil.hour >= 0 && civil.hour < 24 && civil.minute >= 0 && civil.minute < 60 &&
                           civil.second >= 0 && civil.second < 61);
}

/// Without a weekday or the narrow blank before AM, and with the year of `Sat Mar 1 10:00:00 2025` before the time.
std::string in_usual_order(std::string_view text) {
  constexpr std::string_view narrow_blank = "\u202f";
  std::vector<std::string_view> words = split(text, " ");
  if (is_one_of(words.front().substr(0, 3), "mon tue wed thu fri sat sun")) words.erase(words.begin());
  if (words.size() == 4 && words[2].find(':') != std::string_view::npos && is_digit(words[3].front()))
    std::swap(words[2], words[3]);
  std::string plain = join(words, " ");
  if (const std::size_t at = plain.find(narrow_blank); at != std::string::npos) plain.erase(at, narrow_blank.size());
  return plain;
}

}  // namespace

int CivilTime::weekday() const { return static_cast<int>(absl::GetWeekday(whole_seconds(*this))); }

struct Zone::Rules {
  std::string name;
  absl::TimeZone zone;
};

Zone::Zone() {
  static const auto utc = std::make_shared<const Rules>(Rules{"UTC", absl::UTCTimeZone()});
  rules_ = utc;
}

Zone::Zone(std::string_view name) {
  Rules rules{std::string(name), {}};
  // Abseil would open any file that the name leads to.
  const bool is_path = name.starts_with('/') || name.starts_with("file:") || name.find("..") != std::string_view::npos;
  if (const auto offset = parse_offset(name)) {
    rules.zone = absl::FixedTimeZone(*offset);
  } else if (name.empty() || is_path || !absl::LoadTimeZone(rules.name, &rules.zone)) {
    throw InputError("unknown time zone {}; use a name such as Europe/Berlin, or an offset such as +01:00",
                     quote(name));
  }
  rules_ = std::make_shared<const Rules>(std::move(rules));
}

const std::string& Zone::name() const { return rules_->name; }

Zone::Instants Zone::instants(const CivilTime& civil) const {
  const absl::TimeZone::TimeInfo info = rules_->zone.At(whole_seconds(civil));
  const auto seconds = [&](absl::Time time) {
    return static_cast<double>(absl::ToUnixSeconds(time)) + (civil.second - std::trunc(civil.second));
  };
  if (info.kind == absl::TimeZone::TimeInfo::SKIPPED) return {seconds(info.pre), seconds(info.pre)};
  return {seconds(info.pre), seconds(info.post)};
}

CivilTime Zone::civil(double unix_time) const {
  const double whole = std::floor(unix_time);
  const absl::CivilSecond at = rules_->zone.At(absl::FromUnixSeconds(static_cast<std::int64_t>(whole))).cs;
  return {static_cast<int>(at.year()), at.month(), at.day(), at.hour(), at.minute(), at.second() + (unix_time - whole)};
}

std::string Zone::format(double unix_time) const {
  const CivilTime at = civil(unix_time);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", at.year, at.month, at.day, at.hour, at.minute,
                     static_cast<int>(at.second));
}

std::optional<double> parse_date(std::string_view text, const Zone& zone, DateOrder order) {
  text = trim(text);
  std::string rewritten;
  if (!text.empty() && (is_letter(text.front()) || to_lower(text.back()) == 'm'))
    text = rewritten = in_usual_order(text);
  auto civil = take_day(text, order);
  if (!civil) return {};
  const absl::CivilDay carried(civil->year, civil->month, civil->day);
  if (carried.month() != civil->month || carried.day() != civil->day) return {};
  if (!text.empty() && !take_time_of_day(text, *civil)) return {};
  if (text.empty()) return zone.unix_time(*civil);
  const auto offset = parse_offset(text);
  if (!offset) return {};
  return Zone().unix_time(*civil) - *offset;
}

}  // namespace gridwright
