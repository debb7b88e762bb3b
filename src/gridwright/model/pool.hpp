#pragma once

#include <cstdint>

namespace gridwright {

/// A machine as a count of equal cores, any of which serves any job.
struct Pool {
  std::int32_t cores = 0;
  double speed = 1;  ///< Operations a second, per core.
};

}  // namespace gridwright
