#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace gridwright {

/// A stream of random numbers (SplitMix64), addressed by the run's seed, its consumer and an index.
/// Each consumer has its own stream, so adding one never changes what the others draw.
class Random {
 public:
  using result_type = std::uint64_t;

  Random(std::uint64_t seed, std::string_view consumer, std::uint64_t index = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() { return mix(state_ += 0x9e3779b97f4a7c15); }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }

  /// A whole number in [low, high].
  std::int64_t between(std::int64_t low, std::int64_t high);
  double exponential(double mean);
  double normal(double mean, double deviation);
  double gamma(double shape, double scale);

  /// Scrambles the bits of a number; also a good hash of it.
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  std::uint64_t state_;
};

}  // namespace gridwright
