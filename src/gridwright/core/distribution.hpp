#pragma once

#include <string_view>
#include <vector>

#include <gridwright/core/random.hpp>

namespace gridwright {

/// A random quantity as a scenario writes it: a constant, or a call such as `lognormal(10m, 1.5)`. Never negative.
class Distribution {
 public:
  /// Arguments are numbers, durations or sizes, the last counted in units of `size_unit` bytes. Throws InputError.
  explicit Distribution(std::string_view text, double size_unit = 1);

  double operator()(Random& random) const;

 private:
  double (*draw_)(Random&, const std::vector<double>&);
  std::vector<double> arguments_;
};

}  // namespace gridwright
