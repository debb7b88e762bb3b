#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// Sums up where cores were freed. That helps a width only where too few were free before and enough are now, and only
/// a job that is booked later, which spares about half of all searches.
class Openings {
 public:
  /// Widths above `too_narrow`, up to `widest`, have new room at `time` or later.
  void add(Time time, std::int32_t too_narrow, std::int32_t widest) {
    if (widest <= std::max(too_narrow, 0)) return;
    bands_ |= 2 * band_of(widest) - band_of(std::max(too_narrow, 0) + 1);
    earliest_ = std::min(earliest_, time);
  }

  [[nodiscard]] bool empty() const { return bands_ == 0; }
  [[nodiscard]] bool may_help(std::int32_t cores, Time booked) const {
    return (bands_ & band_of(cores)) != 0 && earliest_ < booked;
  }

 private:
  /// One bit, of two for each power of two.
  static std::uint64_t band_of(std::int32_t cores) {
    return std::uint64_t{1} << ((std::bit_cast<int>(static_cast<float>(cores)) >> 22) - 2 * 127);
  }

  std::uint64_t bands_ = 0;
  Time earliest_ = Time::never();
};

}  // namespace gridwright
