#include <algorithm>
#include <cmath>

#include <gridwright/engine/cpu/local_load.hpp>

namespace gridwright {

LocalClock::Hour LocalClock::hour_at(Time time) const {
  const double whole_origin = std::floor(origin);
  const double second = std::floor(time.seconds());
  const CivilTime civil = zone.civil(whole_origin + second);
  return {civil, Time(second + hour - civil.minute * minute - civil.second)};
}

TraceStep LocalLoad::at(Time time) const {
  const LocalClock::Hour now = clock.hour_at(time);
  const bool is_day_off = is_weekend[now.civil.weekday()] || std::ranges::any_of(holidays, [&](const CivilTime& date) {
                            return date.day == now.civil.day && date.month == now.civil.month &&
                                   (date.year == 0 || date.year == now.civil.year);
                          });
  return {(off_peak + shape[now.civil.hour] * (peak - off_peak)) * (is_day_off ? holiday_factor : 1), now.end};
}

}  // namespace gridwright
