#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// What may start now without delaying a reservation: the wider a job, the sooner it must end.
struct Room {
  struct Step {
    std::int32_t cores;  ///< A job of up to this many cores
    Time until;          ///< may run until then.
  };

  /// Narrowest first. The last step has all the idle cores.
  std::vector<Step> steps;

  [[nodiscard]] bool admits(std::int32_t cores, Time end) const {
    return std::ranges::any_of(steps, [=](Step step) { return cores <= step.cores && end <= step.until; });
  }

  /// Starts a job that is admitted.
  void take(std::int32_t cores, Time end) {
    auto step = steps.rbegin();
    for (; step->until < end; ++step) step->cores -= cores;
    const std::int32_t left = step->cores - cores;
    for (; step != steps.rend(); ++step) step->cores = std::min(step->cores, left);
  }
};

}  // namespace gridwright
