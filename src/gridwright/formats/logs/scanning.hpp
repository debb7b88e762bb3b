#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <gridwright/core/column.hpp>
#include <gridwright/core/text.hpp>

// The inner loops that the readers of logs share.
namespace gridwright::logs {

inline constexpr std::size_t block_size = 64;

/// A bit for each of the 64 bytes at `block` that equals `wanted`.
inline std::uint64_t byte_mask(const char* block, char wanted) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t i = 0; i < block_size; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + i));
    mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)))) << i;
  }
#else
  for (std::size_t i = 0; i < block_size; ++i) mask |= static_cast<std::uint64_t>(block[i] == wanted) << i;
#endif
  return mask;
}

/// The bits below the lowest one that is set; all if none is.
constexpr std::uint64_t below_lowest(std::uint64_t mask) { return (mask - 1) & ~mask; }

/// The value of up to 15 digits; unknown for any other text.
inline double digits_value(std::string_view text) {
  if (text.empty() || text.size() > 15) return unknown<double>;
  std::int64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return unknown<double>;
    value = value * 10 + (c - '0');
  }
  return static_cast<double>(value);
}

/// `take_until` for short pieces, where a call to the library costs more than the search.
inline std::string_view take_piece(std::string_view& rest, char separator) {
  const std::string_view piece = take_while(rest, [separator](char c) { return c != separator; });
  if (!rest.empty()) rest.remove_prefix(1);
  return piece;
}

inline std::string_view take_word(std::string_view& rest) {
  take_while(rest, is_blank);
  return take_while(rest, [](char c) { return !is_blank(c); });
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// What follows the first `mark`; empty if there is none.
inline std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

}  // namespace gridwright::logs
