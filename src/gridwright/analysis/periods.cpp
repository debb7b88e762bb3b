#include <algorithm>
#include <array>

#include <gridwright/analysis/periods.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, 5> names{"day", "week", "month", "quarter", "year"};
constexpr int most_periods = 100'000;

/// The first moment of the period `later` periods after the one that holds a date.
CivilTime start_of(Period period, const CivilTime& date, int later) {
  switch (period) {
    case Period::days:
      return {date.year, date.month, date.day + later};
    case Period::weeks:
      return {date.year, date.month, date.day - date.weekday() + 7 * later};
    case Period::months:
      return {date.year, date.month + later};
    case Period::quarters:
      return {date.year, date.month - (date.month - 1) % 3 + 3 * later};
    default:
      return {date.year + later};
  }
}

/// A week belongs to the year of its Thursday.
std::string week_label(const CivilTime& date) {
  const Zone utc;
  const double thursday = utc.unix_time({date.year, date.month, date.day - date.weekday() + 3});
  const int year = utc.civil(thursday).year;
  return fmt::format("{}-W{:02}", year, 1 + static_cast<int>((thursday - utc.unix_time({year})) / (7 * day)));
}

}  // namespace

std::span<const std::string_view> period_names() { return names; }

std::optional<Period> find_period(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Period>(found - names.begin()));
}

std::vector<double> period_starts(Period period, double first, double last, const Zone& zone) {
  const CivilTime date = zone.civil(first);
  std::vector<double> starts{std::min(first, zone.unix_time(start_of(period, date, 0)))};
  for (int later = 1; starts.back() <= last; ++later) {
    if (later > most_periods) {
      throw InputError("the jobs span more than {}, from {} to {}; narrow them with --from and --to",
                       format_count(most_periods, names[static_cast<std::size_t>(period)]), zone.format(first),
                       zone.format(last));
    }
    starts.push_back(zone.unix_time(start_of(period, date, later)));
  }
  return starts;
}

std::string period_label(Period period, double unix_time, const Zone& zone) {
  const CivilTime date = zone.civil(unix_time);
  switch (period) {
    case Period::days:
      return fmt::format("{}-{:02}-{:02}", date.year, date.month, date.day);
    case Period::weeks:
      return week_label(date);
    case Period::months:
      return fmt::format("{}-{:02}", date.year, date.month);
    case Period::quarters:
      return fmt::format("{}-Q{}", date.year, (date.month + 2) / 3);
    default:
      return std::to_string(date.year);
  }
}

}  // namespace gridwright
