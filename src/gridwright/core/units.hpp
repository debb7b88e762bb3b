#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gridwright/core/time.hpp>

// Quantities as people type and read them. A parser takes the whole text or returns nothing.
namespace gridwright {

inline constexpr double mebibyte = 1024.0 * 1024.0;

/// A finite decimal number.
std::optional<double> parse_number(std::string_view text);

/// A whole number, also when written as `4.0` or `1e6`.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// true, yes, on or 1, and their opposites, in any letter case.
std::optional<bool> parse_flag(std::string_view text);

/// Seconds, `90m`, `1h30m`, `2 days`, `HH:MM:SS`, `D:HH:MM:SS` or `D-HH[:MM[:SS]]`. Never negative.
/// `1:30` is refused: schedulers disagree on whether that is hours or minutes.
std::optional<Seconds> parse_duration(std::string_view text);

/// Bytes. `kB`, `MB`, ... are decimal; `KiB`, `MiB`, ... and, as in schedulers, `K`, `M`, ... are binary.
/// A bare number counts in units of `bare_unit` bytes.
std::optional<double> parse_bytes(std::string_view text, double bare_unit = 1);

/// Bytes a second, from `1Gbps`, `1 Gbit/s`, `125MBps` or `125 MB/s`. A bare number is `bare_unit` bytes a second.
std::optional<double> parse_bandwidth(std::string_view text, double bare_unit = 1);

/// "1,234,567.89"
std::string format_number(double value, int decimals = 0);

/// "42 s", "5 min 3 s", "1 h 54 min", "12 d 3 h"
std::string format_duration(Seconds length);

/// "1 job", "2,048 jobs"
std::string format_count(std::size_t count, std::string_view noun);

}  // namespace gridwright
