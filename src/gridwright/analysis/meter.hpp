#pragma once

#include <algorithm>
#include <cstdint>

#include <gridwright/model/job_table.hpp>

// Usage is counted in whole microseconds, so that the parts of a run add up to the run exactly.
namespace gridwright {

/// Microseconds, times cores or another count.
using Amount = __int128;

inline constexpr double microseconds_in_a_second = 1e6;

inline Seconds to_seconds(Amount amount) { return static_cast<double>(amount) / microseconds_in_a_second; }

/// What a run is charged for.
enum class ChargeRule : std::uint8_t {
  higher,     ///< Wall time times cores, or CPU time where that is more.
  allocated,  ///< Wall time times cores.
  cpu,        ///< CPU time; as `allocated` where it is unknown.
  billing,    ///< Wall time times Slurm's weighted count; as `allocated` where it is unknown.
};

/// A half-open stretch of a table's clock.
struct Window {
  Time from = Time::dawn();
  Time to = Time::never();

  [[nodiscard]] bool contains(Time time) const { return from <= time && time < to; }
  [[nodiscard]] Window within(const Window& other) const {
    return {std::max(from, other.from), std::min(to, other.to)};
  }
};

/// What some runs used.
struct Usage {
  Amount wall = 0;
  Amount core = 0;
  Amount cpu = 0;
  Amount gpu = 0;
  Amount memory = 0;  ///< In KiB.
  Amount charged = 0;
  Amount excess = 0;  ///< What CPU time adds to the charge.

  /// Of the runs that have ended and whose CPU time is known.
  Amount measured_core = 0;
  Amount measured_cpu = 0;
  Amount wasted = 0;

  /// Of the runs that began in the window.
  Seconds total_wait = 0;
  double total_limit_share = 0;
  std::uint32_t waits = 0;
  std::uint32_t limits = 0;

  std::uint32_t jobs = 0;
  std::uint32_t started = 0;
  std::uint32_t running = 0;
  std::uint32_t with_cpu_time = 0;
  std::uint32_t over_allocation = 0;

  Usage& operator+=(const Usage& other);
};

/// Measures one run. Whatever it used is taken to be spread evenly from its start to its end.
class Meter {
 public:
  Meter(const JobTable& jobs, Row row, ChargeRule rule);

  /// A run that never started is an instant, at its submission.
  [[nodiscard]] Time start() const { return start_; }
  [[nodiscard]] Time end() const { return end_; }

  [[nodiscard]] bool touches(const Window& window) const;

  /// Nothing unless it touches the window.
  [[nodiscard]] Usage usage_in(const Window& window) const;

 private:
  void count_start(Usage& usage) const;

  const JobTable& jobs_;
  Row row_;
  ChargeRule rule_;
  Time start_;
  Time end_;
  bool has_started_;
  std::int64_t wall_ = 0;
};

}  // namespace gridwright
