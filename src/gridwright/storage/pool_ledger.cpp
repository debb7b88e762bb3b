#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/model/placement.hpp>
#include <gridwright/storage/pool_ledger.hpp>

namespace gridwright {
namespace {

/// Python's `round(value, 2)`, which goes by the exact value where the product looks like a tie.
double to_hundredths(double value) {
  const double scaled = value * 100;
  const bool looks_like_a_tie = scaled - std::floor(scaled) == 0.5;
  const double lost = looks_like_a_tie ? std::fma(value, 100, -scaled) : 0;
  return (lost == 0 ? std::nearbyint(scaled) : scaled + std::copysign(0.5, lost)) / 100;
}

double limit_of(const StoragePool& pool, bool is_thin) {
  const double usable = pool.total - std::floor(pool.total * (pool.reserved_percentage / 100));
  return is_thin ? usable * pool.ratio : usable;
}

/// Wider than the rounding that admission allows, so that what was admitted is never counted as too much.
bool exceeds(double asked, double capacity) { return asked > capacity * (1 + 1e-9) + 1e-9; }

}  // namespace

PoolLedger::PoolLedger(const Storage& storage) : storage_(storage) {
  for (std::vector<double>* column :
       {&added_, &allocated_, &counts_, &iops_, &throughput_, &spare_iops_, &spare_throughput_, &room_.front(),
        &room_.back(), &virtual_free_.front(), &virtual_free_.back()}) {
    column->resize(storage.pools.size());
  }
  for (const Volume& volume : storage.volumes) {
    pools_.push_back(volume.pool);
    if (volume.pool == unplaced) continue;
    ++counts_[volume.pool];
    iops_[volume.pool] += volume.iops;
    throughput_[volume.pool] += volume.throughput;
  }
  for (PoolId pool = 0; pool < std::ssize(storage.pools); ++pool) {
    pools_in_use_ += is_in_use(pool) ? 1 : 0;
    refresh(pool);
  }
}

void PoolLedger::remove(VolumeId volume) { book(volume, std::exchange(pools_[volume], unplaced), -1); }

void PoolLedger::book(VolumeId volume, PoolId pool, double sign) {
  pools_in_use_ -= is_in_use(pool) ? 1 : 0;
  counts_[pool] += sign;
  pools_in_use_ += is_in_use(pool) ? 1 : 0;
  added_[pool] += sign * storage_.volumes[volume].size;
  iops_[pool] += sign * storage_.volumes[volume].iops;
  throughput_[pool] += sign * storage_.volumes[volume].throughput;
  refresh(pool);
  ++version_;
}

void PoolLedger::refresh(PoolId pool) {
  const StoragePool& report = storage_.pools[pool];
  allocated_[pool] = report.allocated + added_[pool];
  spare_iops_[pool] = std::max(0.0, with_rounding(report.iops) - iops_[pool]);
  spare_throughput_[pool] = std::max(0.0, with_rounding(report.throughput) - throughput_[pool]);
  for (const std::size_t thick : {0, 1}) {
    double& room = room_[thick][pool];
    double& free = virtual_free_[thick][pool];
    if (std::isnan(report.free) || !report.is_measured()) {
      const bool passes = report.free == unmeasured || (!std::isnan(report.free) && report.reserved_percentage == 0);
      free = unmeasured;
      room = passes ? unmeasured : 0;
      continue;
    }
    const bool is_thin = report.is_thin && thick == 0;
    const double unprovisioned = limit_of(report, is_thin) - provisioned(pool);
    free = to_hundredths(is_thin ? unprovisioned : std::min(unprovisioned, report.free - added_[pool]));
    room = report.total <= 0 || (is_thin && report.ratio < 1) ? 0 : std::max(0.0, free);
  }
}

double PoolLedger::limit(PoolId pool) const {
  const StoragePool& report = storage_.pools[pool];
  return report.is_measured() ? limit_of(report, report.is_thin && report.ratio >= 1) : unmeasured;
}

double PoolLedger::fill(PoolId pool) const {
  const double most = limit(pool);
  return most > 0 && most != unmeasured ? provisioned(pool) / most : std::nan("");
}

double PoolLedger::mean_fill() const {
  double sum = 0;
  double count = 0;
  for (PoolId pool = 0; pool < std::ssize(counts_); ++pool) {
    if (!is_in_use(pool) || std::isnan(fill(pool))) continue;
    sum += fill(pool);
    ++count;
  }
  return count > 0 ? sum / count : std::nan("");
}

bool PoolLedger::is_violated(VolumeId volume) const {
  const PoolId pool = pools_[volume];
  if (pool == unplaced) return false;
  const Volume& asked = storage_.volumes[volume];
  return (asked.iops > 0 && exceeds(iops_[pool], storage_.pools[pool].iops)) ||
         (asked.throughput > 0 && exceeds(throughput_[pool], storage_.pools[pool].throughput));
}

bool PoolLedger::is_overloaded(PoolId pool) const {
  return exceeds(iops_[pool], storage_.pools[pool].iops) || exceeds(throughput_[pool], storage_.pools[pool].throughput);
}

}  // namespace gridwright
