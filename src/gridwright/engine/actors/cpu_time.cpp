#include <algorithm>
#include <array>
#include <ctime>

#include <gridwright/engine/actors/cpu_time.hpp>

namespace gridwright {
namespace {

template <std::size_t Tries>
Seconds median_time(void (*work)()) {
  std::array<Seconds, Tries> times{};
  for (Seconds& time : times) {
    const Seconds start = thread_cpu_time();
    work();
    time = thread_cpu_time() - start;
  }
  std::ranges::sort(times);
  return times[Tries / 2];
}

}  // namespace

Seconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

Seconds thread_cpu_clock_cost() {
  return median_time<31>([] {});
}

double calibrated_speed() {
  constexpr int steps = 2'000'000;
  const Seconds time = median_time<7>([] {
    volatile double kept = 0.5;
    double value = kept;
    for (int step = 0; step < steps; ++step) value = value * 0.999 + 0.25;
    kept = value;
  });
  return 2 * steps / time;
}

}  // namespace gridwright
