#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/model/matrix.hpp>

namespace gridwright {

/// The bin of an item that is in none.
inline constexpr std::int32_t unplaced = -1;

inline constexpr std::size_t most_packed_items = 10'000'000;
inline constexpr std::size_t most_packed_dimensions = 100;

/// Items to put in bins: as many items as can be, in as few bins as can be. Every number is finite and non-negative.
struct Packing {
  Matrix sizes;               ///< By item and dimension.
  Matrix room;                ///< By bin and dimension. Bins are opened in this order.
  std::size_t open_bins = 0;  ///< The first so many count as used whatever they are given.

  std::vector<std::int32_t> kinds;         ///< Of each item; empty if any item may go in any bin.
  std::vector<std::vector<bool>> allowed;  ///< By kind and bin.
  std::vector<std::vector<std::int32_t>>
      apart;  ///< For each item, those that may not share its bin; mutual and sorted. May be empty.

  [[nodiscard]] std::size_t items() const { return sizes.rows(); }
  [[nodiscard]] std::size_t bins() const { return room.rows(); }
  [[nodiscard]] std::size_t dimensions() const { return sizes.columns(); }
  [[nodiscard]] bool allows(std::size_t item, std::size_t bin) const {
    return kinds.empty() || allowed[kinds[item]][bin];
  }
};

}  // namespace gridwright
