#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// What an actor's own code costs, besides what it declares with `compute`.
enum class CpuTime : std::uint8_t {
  declared,  ///< Nothing.
  measured,  ///< The CPU time that it really takes, times the reference speed. No two runs are the same.
  replayed,  ///< What a measured run recorded.
};

/// For each actor by name, the operations that it was charged before each of its calls, and before it returned.
using CpuRecording = std::map<std::string, std::vector<double>, std::less<>>;

/// The calling thread's CPU time.
Seconds thread_cpu_time();

/// What the clock shows between two readings with nothing between them.
Seconds thread_cpu_clock_cost();

/// The floating-point operations a second of this core, on a loop of multiplications and additions. Takes 30 ms or so.
double calibrated_speed();

}  // namespace gridwright
