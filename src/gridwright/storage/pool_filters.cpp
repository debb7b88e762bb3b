#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/model/storage/extra_specs.hpp>
#include <gridwright/storage/pool_filters.hpp>

namespace gridwright {

using enum VolumeFilter;

PoolFilters::PoolFilters(const PoolLedger& ledger, const VolumeRules& rules)
    : ledger_(ledger), storage_(ledger.storage()), rules_(rules) {
  for (const auto& [volume, hints] : storage_.hints) {
    for (const VolumeId other : hints.same_host) {
      if (!rules.has(same_backend)) break;
      hints_[volume].same_host.push_back(other);
      hints_.try_emplace(other);
    }
    for (const VolumeId other : hints.different_host) {
      if (!rules.has(different_backend)) break;
      hints_[volume].different_host.push_back(other);
      if (rules.is_mutual) hints_[other].different_host.push_back(volume);
    }
  }
}

PoolFilters::Kind& PoolFilters::kind_of(VolumeId volume) {
  const Volume& asked = storage_.volumes[volume];
  const auto [entry, is_new] = kinds_.try_emplace({asked.type, asked.zone});
  Kind& kind = entry->second;
  if (!is_new) return kind;
  kind.number = kinds_.size() - 1;
  const VolumeType& type = storage_.types[asked.type];
  for (PoolId pool = 0; pool < std::ssize(storage_.pools); ++pool) {
    const StoragePool& report = storage_.pools[pool];
    const bool suits_type = type.zones.empty() || contains(type.zones, storage_.zones[report.zone]);
    kind.in_zone.push_back(!rules_.has(zone) || (suits_type && (asked.zone == 0 || asked.zone == report.zone)));
    kind.allows.push_back(kind.in_zone.back() && (!rules_.has(capabilities) || has_capabilities(report, type)));
    if (kind.allows.back()) kind.pools.push_back(pool);
  }
  return kind;
}

const Affinity* PoolFilters::hints_of(VolumeId volume) const {
  const auto found = hints_.find(volume);
  return found == hints_.end() ? nullptr : &found->second;
}

bool PoolFilters::holds_any(PoolId pool, const std::vector<VolumeId>& volumes) const {
  return std::ranges::any_of(volumes, [&](VolumeId volume) { return ledger_.pool_of(volume) == pool; });
}

void PoolFilters::find_candidates(VolumeId volume, std::span<const PoolId> pools, std::vector<PoolId>& passed) const {
  const Volume& asked = storage_.volumes[volume];
  const double size = rules_.has(capacity) ? asked.size : 0;
  const std::span<const double> room = ledger_.room(storage_.is_thick(volume));
  passed.resize(pools.size());
  std::size_t count = 0;
  for (const PoolId pool : pools) {
    passed[count] = pool;
    count += room[pool] >= size ? 1 : 0;
  }
  passed.resize(count);
  if (rules_.has(guarantee)) {
    std::erase_if(passed, [&](PoolId pool) {
      return ledger_.spare_iops(pool) < asked.iops || ledger_.spare_throughput(pool) < asked.throughput;
    });
  }
  if (const Affinity* hints = hints_of(volume)) {
    std::erase_if(passed, [&](PoolId pool) {
      return holds_any(pool, hints->different_host) || !(hints->same_host.empty() || holds_any(pool, hints->same_host));
    });
  }
}

VolumeFilter PoolFilters::obstacle(VolumeId volume) {
  Kind& kind = kind_of(volume);
  const std::span<const double> room = ledger_.room(storage_.is_thick(volume));
  if (kind.version != ledger_.version()) {
    kind.version = ledger_.version();
    kind.most_room_in_zone = kind.most_room = -1;
    for (std::size_t pool = 0; pool < room.size(); ++pool) {
      if (kind.in_zone[pool]) kind.most_room_in_zone = std::max(kind.most_room_in_zone, room[pool]);
      if (kind.allows[pool]) kind.most_room = std::max(kind.most_room, room[pool]);
    }
  }
  const double size = rules_.has(capacity) ? storage_.volumes[volume].size : 0;
  if (kind.most_room_in_zone < 0) return zone;
  if (kind.most_room_in_zone < size) return capacity;
  if (kind.most_room < size) return capabilities;
  if (const Affinity* hints = hints_of(volume)) {
    std::vector<PoolId> pools = kind.pools;
    std::erase_if(pools, [&](PoolId pool) {
      return room[pool] < size || !(hints->same_host.empty() || holds_any(pool, hints->same_host));
    });
    if (pools.empty()) return same_backend;
    if (std::ranges::all_of(pools, [&](PoolId pool) { return holds_any(pool, hints->different_host); })) {
      return different_backend;
    }
  }
  return rules_.has(guarantee) ? guarantee : capacity;
}

}  // namespace gridwright
