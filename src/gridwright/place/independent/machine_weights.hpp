#pragma once

#include <vector>

#include <gridwright/model/matrix.hpp>
#include <gridwright/search/deadline.hpp>

namespace gridwright {

/// A solution of the dual of the makespan's linear relaxation.
struct MachineWeights {
  /// They add up to 1, so a makespan is at least the weighted sum of the machines' loads.
  std::vector<double> weights;

  /// Every task at its least weighted time, or what the longest tasks force if that is more.
  double bound = 0;
};

/// `times` is by task and machine.
MachineWeights weigh_machines(const Matrix& times, const Deadline& deadline);

}  // namespace gridwright
