#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gridwright/core/random.hpp>

// Random draws that are cheap enough for the inner loop of a local search.
namespace gridwright {

/// From 0 to `count - 1`, for a count under 2^31.
inline std::int32_t below(std::size_t count, Random& random) {
  return static_cast<std::int32_t>(((random() >> 32) * count) >> 32);
}

inline std::vector<std::int32_t> in_order(std::size_t count) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

inline std::vector<std::int32_t> shuffled(std::size_t count, Random& random) {
  std::vector<std::int32_t> order = in_order(count);
  for (std::size_t left = count; left > 1; --left) std::swap(order[left - 1], order[below(left, random)]);
  return order;
}

/// The Metropolis rule: at temperature T, a move is taken if it costs less than T times this draw.
inline double metropolis_draw(Random& random) {
  constexpr std::size_t steps = 4096;
  static const auto quantiles = [] {
    std::array<float, steps> all{};
    for (std::size_t i = 0; i < steps; ++i)
      all[i] = static_cast<float>(-std::log((static_cast<double>(i) + 0.5) / steps));
    return all;
  }();
  return quantiles[random() % steps];
}

/// The value a share of the way from `first` to `last`, in equal ratios.
inline double geometric(double first, double last, double share) { return first * std::pow(last / first, share); }

}  // namespace gridwright
