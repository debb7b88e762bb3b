#pragma once

#include <cstddef>

namespace gridwright {

/// How many of `count` items at `first` come before the point where `is_before` turns false.
/// Unlike std::partition_point it does not branch on the items, which a processor cannot predict, and it makes three
/// probes at once.
template <class Iterator, class Predicate>
std::size_t count_before(Iterator first, std::size_t count, Predicate is_before) {
  const auto probe = [&](std::size_t at) { return static_cast<std::size_t>(is_before(first[at])); };
  std::size_t low = 0;
  for (std::size_t part = count / 4; part > 0; part = count / 4) {
    low += part * (probe(low + part - 1) + probe(low + 2 * part - 1) + probe(low + 3 * part - 1));
    count -= 3 * part;
  }
  if (count == 0) return low;
  return low + probe(low) + (count > 1 ? probe(low + 1) : 0) + (count > 2 ? probe(low + 2) : 0);
}

}  // namespace gridwright
