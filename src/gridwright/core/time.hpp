#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace gridwright {

/// A length of time.
using Seconds = double;

inline constexpr Seconds minute = 60;
inline constexpr Seconds hour = 3600;
inline constexpr Seconds day = 86400;
inline constexpr Seconds forever = std::numeric_limits<double>::infinity();

/// The largest time or duration that input may hold: 30,000 years, over which whole seconds add up exactly.
inline constexpr Seconds longest_time = 1e12;

/// An instant, in seconds from the origin of the input's clock.
class Time {
 public:
  constexpr Time() = default;
  constexpr explicit Time(double seconds) : seconds_(seconds) {}

  static constexpr Time never() { return Time(forever); }
  static constexpr Time dawn() { return Time(-forever); }

  [[nodiscard]] constexpr double seconds() const { return seconds_; }

  /// An integer above 0 that sorts as the time does, and compares faster.
  [[nodiscard]] constexpr std::uint64_t ordinal() const {
    const auto bits = std::bit_cast<std::uint64_t>(seconds_ + 0.0);
    return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
  }

  static constexpr Time of_ordinal(std::uint64_t ordinal) {
    return Time(std::bit_cast<double>((ordinal & sign_bit) != 0 ? ordinal ^ sign_bit : ~ordinal));
  }

  friend constexpr Time operator+(Time time, Seconds length) { return Time(time.seconds_ + length); }
  friend constexpr Time operator-(Time time, Seconds length) { return Time(time.seconds_ - length); }
  friend constexpr Seconds operator-(Time later, Time earlier) { return later.seconds_ - earlier.seconds_; }

  // Spelt out because g++ branches on a defaulted <=> of doubles, and these are the hottest comparisons of a replay.
  friend constexpr bool operator==(Time a, Time b) { return a.seconds_ == b.seconds_; }
  friend constexpr bool operator<(Time a, Time b) { return a.seconds_ < b.seconds_; }
  friend constexpr bool operator>(Time a, Time b) { return a.seconds_ > b.seconds_; }
  friend constexpr bool operator<=(Time a, Time b) { return a.seconds_ <= b.seconds_; }
  friend constexpr bool operator>=(Time a, Time b) { return a.seconds_ >= b.seconds_; }

 private:
  static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

  double seconds_ = 0;
};

}  // namespace gridwright
