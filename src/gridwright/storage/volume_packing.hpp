#pragma once

#include <gridwright/storage/pool_filters.hpp>

namespace gridwright {

/// Volumes and pools as items and bins.
struct VolumePacking {
  Packing problem;
  std::vector<PoolId> pools;        ///< Of the bins: those in use, and then the roomiest first.
  std::vector<std::int32_t> items;  ///< Of the volumes, in the order given. Those that must be together share one.

  /// Of the volume at a position; may be `unplaced`.
  [[nodiscard]] PoolId pool_of(std::size_t position, std::span<const std::int32_t> bins) const {
    return bins[items[position]] == unplaced ? unplaced : pools[bins[items[position]]];
  }
};

/// The problem of adding `volumes` to `pools`, behind the filters. Any packing of it passes them volume by volume, if
/// the thick ones go first.
VolumePacking packing_of(PoolFilters& filters, std::span<const VolumeId> volumes, std::vector<PoolId> pools);

}  // namespace gridwright
