#pragma once

#include <cstddef>

namespace gridwright {

/// How many of `count` items at `first` come before the point where `is_before` turns false.
/// Unlike std::partition_point it does not branch on the items, which a processor cannot predict.
template <class Iterator, class Predicate>
std::size_t count_before(Iterator first, std::size_t count, Predicate is_before) {
  if (count == 0) return 0;
  std::size_t low = 0;
  while (count > 1) {
    const std::size_t half = count / 2;
    low += is_before(first[low + half - 1]) ? half : 0;
    count -= half;
  }
  return low + (is_before(first[low]) ? 1 : 0);
}

}  // namespace gridwright
