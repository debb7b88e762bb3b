#include <algorithm>
#include <functional>

#include <gridwright/core/lists.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/storage/volume_packing.hpp>

namespace gridwright {
namespace {

/// Thick volumes on a thin pool also need room of their own, which is not over-subscribed.
enum Dimension : std::uint8_t { space, thick_space, iops, throughput, dimension_count };

using Amounts = std::array<double, dimension_count>;

class Translation {
 public:
  Translation(PoolFilters& filters, std::span<const VolumeId> volumes, std::vector<PoolId> pools)
      : filters_(filters), ledger_(filters.ledger()), storage_(ledger_.storage()), volumes_(volumes) {
    result_.pools = std::move(pools);
    for (std::int32_t position = 0; position < std::ssize(volumes); ++position) {
      if (filters.is_tied(volumes[position])) tied_[volumes[position]] = position;
    }
  }

  VolumePacking run() {
    const std::size_t items = group_volumes();
    choose_dimensions();
    add_bins();
    Packing& problem = result_.problem;
    problem.sizes = Matrix(items, dimensions_.size());
    for (std::size_t position = 0; position < volumes_.size(); ++position) {
      const Amounts need = need_of(volumes_[position]);
      const std::span<double> size = problem.sizes[result_.items[position]];
      for (std::size_t d = 0; d < size.size(); ++d) size[d] += need[dimensions_[d]];
    }
    add_kinds();
    add_hints();
    const auto allows_all = [](const std::vector<bool>& bins) { return !contains(bins, false); };
    if (std::ranges::all_of(problem.allowed, allows_all)) {
      problem.kinds.clear();
      problem.allowed.clear();
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Amounts need_of(VolumeId volume) const {
    const Volume& asked = storage_.volumes[volume];
    const double size = filters_.rules().has(VolumeFilter::capacity) ? asked.size : 0;
    const bool promises = filters_.rules().has(VolumeFilter::guarantee);
    return {size, storage_.is_thick(volume) ? size : 0, promises ? asked.iops : 0, promises ? asked.throughput : 0};
  }

  /// No pool needs more room than all the volumes together.
  [[nodiscard]] Amounts room_of(PoolId pool) const {
    const double thick_room = ledger_.room(true)[pool];
    Amounts room{std::max(ledger_.room(false)[pool], thick_room), thick_room, ledger_.spare_iops(pool),
                 ledger_.spare_throughput(pool)};
    for (std::size_t d = 0; d < room.size(); ++d) room[d] = room[d] == unmeasured ? needed_[d] : room[d];
    return room;
  }

  /// A volume that wants to join one of this batch, and has none to join on the pools.
  [[nodiscard]] std::optional<std::int32_t> partner_of(VolumeId volume) const {
    const std::vector<VolumeId>& named = filters_.hints_of(volume)->same_host;
    if (std::ranges::any_of(named, [&](VolumeId other) { return ledger_.pool_of(other) != unplaced; })) return {};
    const auto found = std::ranges::find_if(named, [&](VolumeId other) { return tied_.contains(other); });
    return found == named.end() ? std::nullopt : std::optional(tied_.at(*found));
  }

  std::size_t group_volumes() {
    std::vector<std::int32_t> leaders = in_order(volumes_.size());
    const auto leader_of = [&](std::int32_t position) {
      while (leaders[position] != position) position = leaders[position] = leaders[leaders[position]];
      return position;
    };
    for (const auto& [volume, position] : tied_) {
      const std::int32_t own = leader_of(position);
      const std::int32_t other = leader_of(partner_of(volume).value_or(position));
      leaders[std::max(own, other)] = std::min(own, other);
    }
    std::int32_t count = 0;
    for (std::int32_t position = 0; position < std::ssize(leaders); ++position) {
      const std::int32_t leader = leader_of(position);
      result_.items.push_back(leader == position ? count++ : result_.items[leader]);
    }
    return count;
  }

  void choose_dimensions() {
    for (const VolumeId volume : volumes_)
      std::ranges::transform(needed_, need_of(volume), needed_.begin(), std::plus());
    const bool has_thin_room = std::ranges::any_of(
        result_.pools, [&](PoolId pool) { return ledger_.room(false)[pool] > ledger_.room(true)[pool]; });
    for (const Dimension d : {space, thick_space, iops, throughput}) {
      if (d == space || (needed_[d] > 0 && (d != thick_space || has_thin_room))) dimensions_.push_back(d);
    }
  }

  void add_bins() {
    std::vector<PoolId>& pools = result_.pools;
    Amounts whole{};
    for (const PoolId pool : pools) std::ranges::transform(whole, room_of(pool), whole.begin(), std::plus());
    std::vector<std::pair<double, PoolId>> keyed;
    for (const PoolId pool : pools) {
      const Amounts room = room_of(pool);
      double share = 0;
      for (const Dimension d : dimensions_) share += whole[d] > 0 ? room[d] / whole[d] : 0;
      keyed.emplace_back(ledger_.is_in_use(pool) ? -unmeasured : -share, pool);
      result_.problem.open_bins += ledger_.is_in_use(pool) ? 1 : 0;
    }
    std::ranges::sort(keyed);
    result_.problem.room = Matrix(pools.size(), dimensions_.size());
    for (std::size_t bin = 0; bin < pools.size(); ++bin) {
      const Amounts room = room_of(pools[bin] = keyed[bin].second);
      std::ranges::transform(dimensions_, result_.problem.room[bin].begin(), [&](Dimension d) { return room[d]; });
    }
  }

  /// A pool whose ratio is below 1 has room for thick volumes alone.
  [[nodiscard]] std::vector<bool> bins_for(VolumeId volume) const {
    const std::vector<bool>& allows = filters_.kind_of(volume).allows;
    const bool is_thin = need_of(volume)[space] > 0 && !storage_.is_thick(volume);
    std::vector<bool> bins;
    bins.reserve(result_.pools.size());
    for (const PoolId pool : result_.pools) {
      bins.push_back(allows[pool] && !(is_thin && ledger_.room(false)[pool] < ledger_.room(true)[pool]));
    }
    return bins;
  }

  std::int32_t kind_allowing(std::vector<bool> bins) {
    const auto [entry, is_new] = kinds_.try_emplace(bins, kinds_.size());
    if (is_new) result_.problem.allowed.push_back(std::move(bins));
    return entry->second;
  }

  void add_kinds() {
    std::map<std::pair<std::size_t, bool>, std::int32_t> known;
    std::vector<std::int32_t>& kinds = result_.problem.kinds;
    for (std::size_t position = 0; position < volumes_.size(); ++position) {
      const VolumeId volume = volumes_[position];
      const auto [entry, is_new] = known.try_emplace({filters_.kind_of(volume).number, need_of(volume)[space] > 0});
      if (is_new) entry->second = kind_allowing(bins_for(volume));
      const std::int32_t item = result_.items[position];
      if (item == std::ssize(kinds)) kinds.push_back(entry->second);
      if (kinds[item] == entry->second) continue;
      const std::vector<bool> own = result_.problem.allowed[entry->second];
      restrict(item, [&](std::size_t bin) { return own[bin]; });
    }
  }

  void restrict(std::int32_t item, const std::function<bool(std::size_t)>& keeps) {
    std::vector<bool> bins = result_.problem.allowed[result_.problem.kinds[item]];
    for (std::size_t bin = 0; bin < bins.size(); ++bin) bins[bin] = bins[bin] && keeps(bin);
    result_.problem.kinds[item] = kind_allowing(std::move(bins));
  }

  void add_hints() {
    std::vector<std::vector<std::int32_t>>& apart = result_.problem.apart;
    for (const auto& [volume, position] : tied_) {
      const Affinity& hints = *filters_.hints_of(volume);
      const std::int32_t item = result_.items[position];
      if (!hints.same_host.empty() && !partner_of(volume)) {
        restrict(item, [&](std::size_t bin) { return filters_.holds_any(result_.pools[bin], hints.same_host); });
      }
      std::vector<VolumeId> settled;
      for (const VolumeId other : hints.different_host) {
        if (!tied_.contains(other)) {
          if (ledger_.pool_of(other) != unplaced) settled.push_back(other);
        } else if (const std::int32_t rival = result_.items[tied_.at(other)]; rival == item) {
          restrict(item, [](std::size_t /*bin*/) { return false; });
        } else {
          apart.resize(result_.problem.items());
          apart[item].push_back(rival);
        }
      }
      if (!settled.empty())
        restrict(item, [&](std::size_t bin) { return !filters_.holds_any(result_.pools[bin], settled); });
    }
    for (std::vector<std::int32_t>& rivals : apart) std::ranges::sort(rivals);
  }

  PoolFilters& filters_;
  const PoolLedger& ledger_;
  const Storage& storage_;
  std::span<const VolumeId> volumes_;
  std::map<VolumeId, std::int32_t> tied_;  ///< The positions of the volumes that hints concern.
  Amounts needed_{};
  std::vector<Dimension> dimensions_;
  std::map<std::vector<bool>, std::int32_t> kinds_;
  VolumePacking result_;
};

}  // namespace

VolumePacking packing_of(PoolFilters& filters, std::span<const VolumeId> volumes, std::vector<PoolId> pools) {
  return Translation(filters, volumes, std::move(pools)).run();
}

}  // namespace gridwright
