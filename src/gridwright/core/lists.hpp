#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <vector>

namespace gridwright {

template <class Items, class Value, class Projection = std::identity>
constexpr bool contains(const Items& items, const Value& value, Projection projection = {}) {
  return std::ranges::find(items, value, projection) != std::ranges::end(items);
}

/// The items of a temporary list are moved.
template <class Item, class Items>
void append_all(std::vector<Item>& list, Items&& more) {
  if constexpr (std::ranges::borrowed_range<Items>) {
    list.insert(list.end(), std::ranges::begin(more), std::ranges::end(more));
  } else {
    auto taken = std::forward<Items>(more);
    list.insert(list.end(), std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
  }
}

/// 0, 1, ... up to `count`, which is left out.
template <class Index>
std::vector<Index> indices_below(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace gridwright
