#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/core/random.hpp>

namespace gridwright {

enum class AccessPattern : std::uint8_t { sequential, random, sample, walk, gaussian_walk, zipf, pareto, geometric };

/// Draws which of a set's files a job uses, as positions in the set.
class AccessDrawer {
 public:
  /// `shape` is the exponent under `zipf` and `pareto`, and under `geometric` the chance of the first file.
  AccessDrawer(AccessPattern pattern, std::size_t files, double shape);

  /// Under `sample`, the count must not exceed the files.
  [[nodiscard]] std::vector<std::uint32_t> draw(std::size_t count, Random& random);

 private:
  [[nodiscard]] std::int64_t next(std::size_t step, std::int64_t last, Random& random);

  AccessPattern pattern_;
  std::int64_t files_;
  std::vector<double> cumulative_;  ///< Of the patterns that go by popularity.
  std::vector<std::uint32_t> deck_;
};

}  // namespace gridwright
