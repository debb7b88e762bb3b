#pragma once

#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// Turns steady arrivals into ones that follow the time of day, at the same mean rate.
class DailyCycle {
 public:
  /// Relative rates for equal parts of the day, from midnight. At least one is above 0.
  explicit DailyCycle(const std::vector<double>& rates);

  /// The time by which as many jobs have arrived as a steady rate would have brought by `steady`.
  [[nodiscard]] Seconds warp(Seconds steady) const;

  /// The inverse of `warp`.
  [[nodiscard]] Seconds unwarp(Seconds time) const;

 private:
  std::vector<Seconds> steady_ends_;  ///< Of each part, after a leading 0.
};

}  // namespace gridwright
