#pragma once

#include <gridwright/core/random.hpp>
#include <gridwright/model/storage/volume_rules.hpp>
#include <gridwright/storage/pool_ledger.hpp>

namespace gridwright {

/// Cinder's choice among the pools that passed its filters. The ledger and the rules must outlive it.
class PoolWeighers {
 public:
  PoolWeighers(const PoolLedger& ledger, const VolumeRules& rules, std::uint64_t seed)
      : ledger_(ledger), rules_(rules), random_(seed, "weighers") {}

  /// There must be a candidate. Of equal ones, the first.
  PoolId choose(VolumeId volume, std::span<const PoolId> candidates);

  /// How often Cinder would have thrown, since it was stacking and no candidate measured its capacity.
  [[nodiscard]] std::size_t unweighable() const { return unweighable_; }

 private:
  struct Range {
    double least;
    double most;
  };

  [[nodiscard]] Range raw_range() const;
  Range weigh(VolumeRules::Weighing weighing, bool is_thick, std::span<const PoolId> candidates);
  Range weigh_unmeasured(double multiplier, Range range);
  std::size_t draw();

  const PoolLedger& ledger_;
  const VolumeRules& rules_;
  Random random_;
  std::vector<double> raw_;  ///< By candidate, of one weigher.
  std::vector<double> sums_;
  std::size_t unweighable_ = 0;
};

}  // namespace gridwright
