#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/core/random.hpp>
#include <gridwright/core/time.hpp>

// The workload model of Lublin and Feitelson ("The workload on parallel supercomputers", 2003), with the parameters
// that they fitted to all jobs, batch and interactive together.
namespace gridwright::lublin {

std::int32_t draw_cores(Random& random, std::int32_t machine_cores);
Seconds draw_runtime(Random& random, std::int32_t cores);

/// The gap to the next arrival, before the daily cycle is applied.
Seconds draw_gap(Random& random);

/// The relative arrival rate in each half hour of the day.
std::vector<double> daily_rates();

}  // namespace gridwright::lublin
