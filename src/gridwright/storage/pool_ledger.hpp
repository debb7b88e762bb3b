#pragma once

#include <array>
#include <span>

#include <gridwright/model/storage/storage.hpp>

namespace gridwright {

/// Which volume is on which pool, and what that leaves of each. Cinder keeps the same account of space, and none of
/// IOPS.
class PoolLedger {
 public:
  /// Begins with today's volumes. The storage must outlive it.
  explicit PoolLedger(const Storage& storage);

  void add(VolumeId volume, PoolId pool) { book(volume, pools_[volume] = pool, 1); }
  void remove(VolumeId volume);

  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] PoolId pool_of(VolumeId volume) const { return pools_[volume]; }

  /// Changes with every entry.
  [[nodiscard]] std::size_t version() const { return version_; }

  /// By pool, the largest thin or thick volume that the CapacityFilter passes; may be infinite.
  [[nodiscard]] std::span<const double> room(bool is_thick) const { return room_[is_thick ? 1 : 0]; }

  /// By pool, what the CapacityWeigher weighs; infinite if the pool does not measure it.
  [[nodiscard]] std::span<const double> virtual_free(bool is_thick) const { return virtual_free_[is_thick ? 1 : 0]; }

  [[nodiscard]] std::span<const double> allocated() const { return allocated_; }
  [[nodiscard]] std::span<const double> volume_counts() const { return counts_; }

  /// By pool, what its volumes ask for.
  [[nodiscard]] std::span<const double> iops() const { return iops_; }
  [[nodiscard]] std::span<const double> throughput() const { return throughput_; }

  /// What more a pool can promise; never negative.
  [[nodiscard]] double spare_iops(PoolId pool) const { return spare_iops_[pool]; }
  [[nodiscard]] double spare_throughput(PoolId pool) const { return spare_throughput_[pool]; }

  [[nodiscard]] bool is_in_use(PoolId pool) const { return counts_[pool] > 0 || storage_.pools[pool].holds_unlisted(); }
  [[nodiscard]] std::size_t pools_in_use() const { return pools_in_use_; }

  [[nodiscard]] double provisioned(PoolId pool) const { return storage_.pools[pool].provisioned + added_[pool]; }

  /// What a pool may provision, after its reserve and with its over-subscription; infinite if it is not measured.
  [[nodiscard]] double limit(PoolId pool) const;

  /// The provisioned share of the limit; NaN if there is no limit.
  [[nodiscard]] double fill(PoolId pool) const;

  /// Of the pools in use that have one; NaN if there is none. O(pools).
  [[nodiscard]] double mean_fill() const;

  /// Whether a volume asks for IOPS or throughput on a pool that is asked for more of it than it has.
  [[nodiscard]] bool is_violated(VolumeId volume) const;
  [[nodiscard]] bool is_overloaded(PoolId pool) const;

 private:
  void book(VolumeId volume, PoolId pool, double sign);
  void refresh(PoolId pool);

  const Storage& storage_;
  std::vector<PoolId> pools_;
  std::vector<double> added_;  ///< Since the pools reported.
  std::vector<double> allocated_;
  std::vector<double> counts_;
  std::vector<double> iops_;
  std::vector<double> throughput_;
  std::vector<double> spare_iops_;
  std::vector<double> spare_throughput_;
  std::array<std::vector<double>, 2> room_;
  std::array<std::vector<double>, 2> virtual_free_;
  std::size_t pools_in_use_ = 0;
  std::size_t version_ = 1;
};

}  // namespace gridwright
