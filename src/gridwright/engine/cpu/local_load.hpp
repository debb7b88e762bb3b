#pragma once

#include <array>
#include <vector>

#include <gridwright/core/calendar.hpp>
#include <gridwright/model/step_trace.hpp>

namespace gridwright {

/// Reads the simulation's clock in the local time of one place.
struct LocalClock {
  Zone zone;
  double origin = 0;  ///< The Unix time at which the simulation's clock reads 0.

  struct Hour {
    CivilTime civil;
    Time end;
  };

  [[nodiscard]] Hour hour_at(Time time) const;
};

/// The share of a site's speed that its owners use themselves, by the hour and the day.
struct LocalLoad {
  double peak = 0;
  double off_peak = 0;
  double holiday_factor = 0;
  std::vector<double> shape;         ///< For each hour: 0 is off-peak, and 1 is the peak.
  std::array<bool, 7> is_weekend{};  ///< From Monday.
  std::vector<CivilTime> holidays;   ///< One in year 0 comes every year.
  LocalClock clock;

  [[nodiscard]] TraceStep at(Time time) const;
};

}  // namespace gridwright
