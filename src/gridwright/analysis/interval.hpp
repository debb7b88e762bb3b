#pragma once

#include <span>

namespace gridwright {

struct Interval {
  double mean;
  double half_width;  ///< Of the 95% confidence interval, by Student's t. NaN for a single value.
};

Interval mean_interval(std::span<const double> sample);

}  // namespace gridwright
