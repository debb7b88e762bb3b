#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include <gridwright/analysis/volume_audit.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/storage/extra_specs.hpp>

namespace gridwright {
namespace {

constexpr double tolerance = 1e-9;
constexpr double hundredth = 0.01;  // Cinder rounds free space to this.

class VolumeAudit {
 public:
  VolumeAudit(const Storage& storage, const VolumeRules& rules, std::span<const Stay> stays)
      : storage_(storage),
        rules_(rules),
        stays_(stays),
        loads_(storage.pools.size()),
        latest_(storage.volumes.size()) {}

  Faults run() {
    const auto ends_later = [](const Stay* a, const Stay* b) { return a->until > b->until; };
    std::priority_queue<const Stay*, std::vector<const Stay*>, decltype(ends_later)> ending(ends_later);
    Seconds now = -forever;
    for (const Stay& stay : stays_) {
      if (stay.from < now || stay.until < stay.from) report(stay, "is out of order in time");
      now = stay.from;
      for (; !ending.empty() && ending.top()->until <= now; ending.pop()) book(*ending.top(), -1);
      book(stay, 1);
      if (stay.until != forever) ending.push(&stay);
      if (latest_[stay.volume] != nullptr && latest_[stay.volume]->until > now) report(stay, "is on another pool too");
      latest_[stay.volume] = &stay;
      if (now != -forever) check(stay);
    }
    check_hints();
    return std::move(faults_);
  }

 private:
  /// Space is counted from when the pools reported, which was with today's volumes on them.
  struct Load {
    double space = 0;
    double thick_space = 0;
    double iops = 0;
    double throughput = 0;
  };

  void report(const Stay& stay, std::string_view fault) {
    faults_.push_back(fmt::format("volume {} on pool {} {}", quote(storage_.id_of(stay.volume)),
                                  quote(storage_.pools[stay.pool].name), fault));
  }

  void book(const Stay& stay, double sign) {
    const Volume& volume = storage_.volumes[stay.volume];
    Load& load = loads_[stay.pool];
    load.iops += sign * volume.iops;
    load.throughput += sign * volume.throughput;
    const bool is_todays = stay.from == -forever;
    if (is_todays && sign > 0) return;
    load.space += sign * volume.size;
    if (is_todays || storage_.is_thick(stay.volume)) load.thick_space += sign * volume.size;
  }

  [[nodiscard]] bool has_space(const Stay& stay) const {
    const StoragePool& pool = storage_.pools[stay.pool];
    if (storage_.volumes[stay.volume].size == 0 || pool.free == unmeasured) return true;
    if (std::isnan(pool.free) || pool.total <= 0) return false;
    if (pool.total == unmeasured) return pool.reserved_percentage == 0;
    const double usable = pool.total - std::floor(pool.total * (pool.reserved_percentage / 100));
    const double slack = hundredth + tolerance * usable * std::max(1.0, pool.ratio);
    const double physical = std::min(usable - pool.provisioned, pool.free) + slack;
    const Load& load = loads_[stay.pool];
    if (!pool.is_thin) return load.space <= physical;
    const bool is_subscribable = pool.ratio >= 1 && load.space <= usable * pool.ratio - pool.provisioned + slack;
    if (!storage_.is_thick(stay.volume)) return is_subscribable;
    return load.thick_space <= physical && (is_subscribable || pool.ratio < 1);
  }

  void check(const Stay& stay) {
    const Volume& volume = storage_.volumes[stay.volume];
    const StoragePool& pool = storage_.pools[stay.pool];
    const VolumeType& type = storage_.types[volume.type];
    const auto require = [&](VolumeFilter filter, bool holds, std::string_view fault) {
      if (!holds && rules_.has(filter)) report(stay, fault);
    };
    const auto is_kept = [](double asked, double all_asked, double capacity) {
      return asked == 0 || all_asked <= capacity * (1 + tolerance) + tolerance;
    };
    if (volume.pool == unplaced && stay.from < volume.arrival) report(stay, "was placed before it arrived");
    require(VolumeFilter::zone, volume.zone == 0 || volume.zone == pool.zone, "is outside its zone");
    require(VolumeFilter::zone, type.zones.empty() || contains(type.zones, storage_.zones[pool.zone]),
            "is outside the zones of its type");
    require(VolumeFilter::capabilities, has_capabilities(pool, type), "lacks a capability");
    require(VolumeFilter::capacity, has_space(stay), "has no room");
    require(VolumeFilter::guarantee, is_kept(volume.iops, loads_[stay.pool].iops, pool.iops), "cannot have its IOPS");
    require(VolumeFilter::guarantee, is_kept(volume.throughput, loads_[stay.pool].throughput, pool.throughput),
            "cannot have its throughput");
  }

  void check_hints() {
    if (storage_.hints.empty()) return;
    std::vector<std::vector<const Stay*>> stays_of(storage_.volumes.size());
    for (const Stay& stay : stays_) stays_of[stay.volume].push_back(&stay);
    const auto finds = [&](const Stay& stay, const std::vector<VolumeId>& others, auto matters) {
      return std::ranges::any_of(others, [&](VolumeId other) {
        return std::ranges::any_of(stays_of[other],
                                   [&](const Stay* its) { return its->pool == stay.pool && matters(its); });
      });
    };
    const auto comes_to = [](const Stay* later, const Stay* earlier) {
      return later > earlier && later->from != -forever && earlier->until > later->from;
    };
    for (const auto& [volume, hints] : storage_.hints) {
      for (const Stay* stay : stays_of[volume]) {
        const auto is_there = [&](const Stay* its) { return its->from <= stay->from && its->until >= stay->from; };
        const auto clashes = [&](const Stay* its) {
          return comes_to(stay, its) || (rules_.is_mutual && comes_to(its, stay));
        };
        const bool must_join =
            rules_.has(VolumeFilter::same_backend) && !hints.same_host.empty() && stay->from != -forever;
        if (must_join && !finds(*stay, hints.same_host, is_there)) report(*stay, "is with none of its same_host");
        if (rules_.has(VolumeFilter::different_backend) && finds(*stay, hints.different_host, clashes)) {
          report(*stay, "is with one of its different_host");
        }
      }
    }
  }

  const Storage& storage_;
  const VolumeRules& rules_;
  std::span<const Stay> stays_;
  std::vector<Load> loads_;
  std::vector<const Stay*> latest_;
  Faults faults_;
};

}  // namespace

Faults audit_packing(const Packing& problem, const Placement& placement) {
  const Assignment& on = placement.assignment;
  const auto is_bin = [&](std::int32_t bin) { return bin >= unplaced && std::cmp_less(bin, problem.bins()); };
  if (on.size() != problem.items() || !std::ranges::all_of(on, is_bin)) return {"not every item is accounted for"};
  Faults faults;
  Matrix loads(problem.bins(), problem.dimensions());
  std::vector<bool> is_used(problem.bins());
  std::fill_n(is_used.begin(), problem.open_bins, true);
  for (std::size_t item = 0; item < on.size(); ++item) {
    if (on[item] == unplaced) continue;
    is_used[on[item]] = true;
    std::ranges::transform(loads[on[item]], problem.sizes[item], loads[on[item]].begin(), std::plus());
    const auto is_beside = [&](std::int32_t other) { return on[other] == on[item]; };
    if (!problem.allows(item, on[item]) ||
        (!problem.apart.empty() && std::ranges::any_of(problem.apart[item], is_beside))) {
      faults.push_back(fmt::format("item {} may not be in bin {}", item, on[item]));
    }
  }
  const auto fits = [](double load, double room) { return load <= room * (1 + tolerance); };
  for (std::size_t bin = 0; bin < problem.bins(); ++bin) {
    if (!std::ranges::equal(loads[bin], problem.room[bin], fits))
      faults.push_back(fmt::format("bin {} overflows", bin));
  }
  const auto used = static_cast<double>(std::ranges::count(is_used, true));
  if (used != placement.objective) faults.push_back(fmt::format("{} bins are used, not {}", used, placement.objective));
  return faults;
}

Faults audit_volumes(const Storage& storage, const VolumeRules& rules, std::span<const Stay> stays) {
  return VolumeAudit(storage, rules, stays).run();
}

}  // namespace gridwright
