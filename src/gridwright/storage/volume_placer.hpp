#pragma once

#include <gridwright/place/place.hpp>
#include <gridwright/storage/pool_filters.hpp>
#include <gridwright/storage/pool_weighers.hpp>

namespace gridwright {

/// What became of a request.
struct Verdict {
  VolumeId volume = 0;
  PoolId pool = unplaced;
  VolumeFilter stopped_by = VolumeFilter::capacity;  ///< If it has no pool.
  std::int32_t candidates = 0;                       ///< How many pools passed the filters, under `cinder`.
};

struct VolumeDecisions {
  std::vector<Verdict> verdicts;  ///< In the order in which they were made.
  Outcome outcome;                ///< The objective is the pools in use. It has no assignment, and no bound.
};

/// Places volumes by any method, and keeps the ledger. The storage and the rules must outlive it.
class VolumePlacer {
 public:
  VolumePlacer(const Storage& storage, const VolumeRules& rules, std::uint64_t seed);
  VolumePlacer(const VolumePlacer&) = delete;
  VolumePlacer& operator=(const VolumePlacer&) = delete;
  ~VolumePlacer() = default;

  [[nodiscard]] PoolLedger& ledger() { return ledger_; }
  [[nodiscard]] const PoolWeighers& weighers() const { return weighers_; }

  /// `cinder` takes the volumes one at a time, and the methods of `pack_items` take them all at once. Those use a pool
  /// that does not measure its capacity only for what fits no other.
  VolumeDecisions place(std::span<const VolumeId> batch, Method method, const PlaceSettings& settings,
                        Executor& executor);

  /// Takes placed volumes off the ledger again.
  void retract(const VolumeDecisions& decisions);

 private:
  VolumeDecisions place_as_cinder(std::span<const VolumeId> batch);
  VolumeDecisions pack_batch(std::span<const VolumeId> batch, Method method, const PlaceSettings& settings,
                             Executor& executor);
  VolumeDecisions search_against_first_fit(std::span<const VolumeId> batch, Method method,
                                           const PlaceSettings& settings, Executor& executor);
  PoolId last_resort(VolumeId volume);

  PoolLedger ledger_;
  PoolFilters filters_;
  PoolWeighers weighers_;
  std::vector<PoolId> measured_;
  std::vector<PoolId> unmeasured_;
  std::vector<PoolId> candidates_;
};

/// No placement of `volumes` under the rules, beside those that the ledger has, uses fewer pools.
std::size_t pools_bound(const PoolLedger& ledger, VolumeRules rules, std::span<const VolumeId> volumes);

}  // namespace gridwright
