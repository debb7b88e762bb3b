#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// Where cores have been freed in this round and the last, by the widths of job that it could help. Freeing cores
/// helps a width only where too few were free before and enough are now, which spares most jobs any search.
class Openings {
 public:
  Openings() {
    recent_.fill(Time::never());
    this_round_.fill(Time::never());
  }

  /// Widths above `too_narrow`, up to `widest`, have new room at `time` or later.
  void add(Time time, std::int32_t too_narrow, std::int32_t widest) {
    if (widest <= std::max(too_narrow, 0)) return;
    is_empty_ = false;
    for (int band = band_of(std::max(too_narrow, 0) + 1), last = band_of(widest); band <= last; ++band) {
      recent_[band] = std::min(recent_[band], time);
      this_round_[band] = std::min(this_round_[band], time);
    }
  }

  [[nodiscard]] Time earliest_for(std::int32_t cores) const { return recent_[band_of(cores)]; }

  /// Whether nothing was freed since every job was last looked at.
  [[nodiscard]] bool empty() const { return is_empty_; }

  /// Call before looking at every job.
  void begin_round() {
    this_round_.fill(Time::never());
    is_empty_ = true;
  }

  void end_round() { recent_ = this_round_; }

 private:
  /// Two bands for each power of two.
  static int band_of(std::int32_t cores) { return (std::bit_cast<int>(static_cast<float>(cores)) >> 22) - 2 * 127; }

  std::array<Time, 64> recent_;
  std::array<Time, 64> this_round_;
  bool is_empty_ = true;
};

}  // namespace gridwright
