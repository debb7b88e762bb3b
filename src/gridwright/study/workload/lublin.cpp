#include <algorithm>
#include <cmath>

#include <gridwright/study/workload/lublin.hpp>

namespace gridwright::lublin {
namespace {

/// Times are the exponential of a draw, and the model draws again beyond `most`.
template <class Draw>
Seconds exponential_of(Draw draw, double most) {
  double logarithm = draw();
  while (logarithm > most) logarithm = draw();
  return std::exp(logarithm);
}

}  // namespace

std::int32_t draw_cores(Random& random, std::int32_t machine_cores) {
  constexpr double serial_share = 0.244;
  constexpr double power_of_two_share = 0.576;
  constexpr double small_share = 0.86;
  constexpr double low = 0.8;
  const double kind = random.uniform();
  if (kind < serial_share) return 1;
  const double high = std::log2(machine_cores);
  const double middle = std::max(high - 2.5, (low + high) / 2);
  double logarithm = random.chance(small_share) ? random.uniform(low, middle) : random.uniform(middle, high);
  if (kind < serial_share + power_of_two_share) logarithm = std::round(logarithm);
  return static_cast<std::int32_t>(std::min<double>(std::round(std::exp2(logarithm)), machine_cores));
}

Seconds draw_runtime(Random& random, std::int32_t cores) {
  const double short_share = 0.78 - 0.0054 * cores;
  const auto draw = [&] { return random.chance(short_share) ? random.gamma(4.2, 0.94) : random.gamma(312, 0.03); };
  return std::floor(exponential_of(draw, 12));
}

Seconds draw_gap(Random& random) {
  constexpr double whole_day_to_rush_hours = 1.0225;
  return exponential_of([&] { return random.gamma(10.2303 * whole_day_to_rush_hours, 0.4871); }, 13);
}

std::vector<double> daily_rates() {
  constexpr int parts = 48;
  constexpr int first_of_cycle = 11;  // The cycle's day begins at five in the morning.
  const auto gamma_density = [](double x) { return std::pow(x, 8.1737 - 1) * std::exp(-x / 3.9631); };
  std::vector<double> rates(parts);
  for (int part = first_of_cycle; part < first_of_cycle + parts; ++part) {
    rates[(part - 1) % parts] = gamma_density(part - 0.5) + 4 * gamma_density(part) + gamma_density(part + 0.5);
  }
  return rates;
}

}  // namespace gridwright::lublin
