#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/window_bound.hpp>

namespace gridwright {
namespace {

/// The date that bare digits spell, with its dashes; empty if they spell none.
std::string dashed_date(std::string_view digits) {
  const std::string_view year = digits.substr(0, 4);
  if (!std::ranges::all_of(digits, is_digit) || year < "1970" || year >= "2200") return {};
  if (digits.size() == 4) return fmt::format("{}-01", year);
  return digits.size() == 8 ? fmt::format("{}-{}-{}", year, digits.substr(4, 2), digits.substr(6)) : "";
}

}  // namespace

Time parse_window_bound(std::string_view bound, const Clock& clock) {
  if (const auto date = parse_date(dashed_date(bound), clock.zone, clock.date_order); date && clock.origin)
    return Time(*date - *clock.origin);
  const double time = parse_cell(CellType::instant, bound, clock);
  if (clock.origin == 0.0 && time != 0 && time < 365 * day && !parse_date(bound, clock.zone, clock.date_order)) {
    throw InputError("{} would mean {}, as this log's clock is Unix time; give a date such as 2025-03-01", quote(bound),
                     clock.zone.format(time));
  }
  return Time(time);
}

}  // namespace gridwright
