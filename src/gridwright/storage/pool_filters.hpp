#pragma once

#include <map>

#include <gridwright/model/storage/volume_rules.hpp>
#include <gridwright/storage/pool_ledger.hpp>

namespace gridwright {

/// Which pools may take a volume, as the ledger stands. The ledger and the rules must outlive it.
class PoolFilters {
 public:
  /// The volumes of one type and zone, to which the same pools are open.
  struct Kind {
    std::size_t number = 0;
    std::vector<bool> in_zone;
    std::vector<bool> allows;   ///< In the zone, and capable.
    std::vector<PoolId> pools;  ///< The same, as a list.

    std::size_t version = 0;  ///< Of the ledger, when these two were found; -1 stands for no pool.
    double most_room_in_zone = -1;
    double most_room = -1;
  };

  PoolFilters(const PoolLedger& ledger, const VolumeRules& rules);

  [[nodiscard]] const PoolLedger& ledger() const { return ledger_; }
  [[nodiscard]] const VolumeRules& rules() const { return rules_; }

  /// O(pools) for the first volume of its kind.
  Kind& kind_of(VolumeId volume);

  /// The hints that the rules heed; null if there are none.
  [[nodiscard]] const Affinity* hints_of(VolumeId volume) const;

  /// Whether a volume has such hints, or is named in one.
  [[nodiscard]] bool is_tied(VolumeId volume) const { return hints_.contains(volume); }

  /// Whether one of the volumes is on the pool.
  [[nodiscard]] bool holds_any(PoolId pool, const std::vector<VolumeId>& volumes) const;

  /// Those of `pools`, which its kind allows, that pass the other filters too.
  void find_candidates(VolumeId volume, std::span<const PoolId> pools, std::vector<PoolId>& passed) const;

  /// The filter that leaves no pool for a volume that has none.
  VolumeFilter obstacle(VolumeId volume);

 private:
  const PoolLedger& ledger_;
  const Storage& storage_;
  const VolumeRules& rules_;
  std::map<VolumeId, Affinity> hints_;
  std::map<std::pair<std::uint32_t, NameId>, Kind> kinds_;
};

}  // namespace gridwright
