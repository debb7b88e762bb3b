#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/place/packing/packing_bound.hpp>
#include <gridwright/storage/consolidation.hpp>
#include <gridwright/storage/volume_packing.hpp>

namespace gridwright {
namespace {

/// Of the genetic algorithm, for one set of pools.
constexpr std::size_t evaluations_a_set = 4;

class Planner {
 public:
  Planner(const Storage& storage, const VolumeRules& rules, Method method, const PlaceSettings& settings)
      : storage_(storage),
        ledger_(storage),
        filters_(ledger_, rules),
        method_(method),
        limits_(search_settings_for(Method::ga, settings)),
        members_(storage.pools.size()),
        listed_(storage.pools.size()) {
    for (const Stay& stay : todays_stays(storage)) {
      members_[stay.pool].push_back(stay.volume);
      listed_[stay.pool] += storage.volumes[stay.volume].size;
    }
    std::vector<bool> stays(storage.pools.size());
    for (const auto& [volume, hints] : storage.hints) {
      if (hints.same_host.empty() || !rules.has(VolumeFilter::same_backend)) continue;
      if (ledger_.pool_of(volume) != unplaced) stays[ledger_.pool_of(volume)] = true;
    }
    for (PoolId pool = 0; pool < std::ssize(storage.pools); ++pool) {
      if (!ledger_.is_in_use(pool)) continue;
      if (storage.pools[pool].is_measured()) targets_.push_back(pool);
      if (!storage.pools[pool].holds_unlisted() && !stays[pool]) sources_.push_back(pool);
    }
  }

  Consolidation run() {
    // The pools with the fewest volumes give the shortest plan, and the smallest ones take away the least room.
    const auto by_volumes = [&](PoolId pool) { return std::pair(members_[pool].size(), ledger_.provisioned(pool)); };
    const auto by_limit = [&](PoolId pool) { return std::pair(ledger_.limit(pool), by_volumes(pool)); };
    std::vector<std::vector<PoolId>> orders(2, sources_);
    std::ranges::stable_sort(orders[0], {}, by_volumes);
    std::ranges::stable_sort(orders[1], {}, by_limit);
    if (orders[0] == orders[1]) orders.pop_back();

    keep({}, {});
    std::vector<std::size_t> lengths;
    std::ranges::transform(orders, std::back_inserter(lengths),
                           [&](const auto& order) { return longest_prefix(order); });
    for (const Method method : is_search(method_) ? std::vector{Method::bfd, method_} : std::vector{method_}) {
      for (std::size_t i = 0; i < orders.size(); ++i) extend(orders[i], lengths[i], method);
    }
    Outcome& outcome = best_.outcome;
    outcome.method = name_of(method_ == Method::automatic ? Method::ga : method_);
    outcome.bound = static_cast<double>(bound());
    outcome.elapsed = limits_.deadline.elapsed();
    return std::move(best_);
  }

 private:
  bool must_stop() {
    Outcome& outcome = best_.outcome;
    if (limits_.evaluations > 0 && outcome.evaluations >= limits_.evaluations)
      outcome.stopped = StopReason::evaluations;
    const std::size_t fruitless = outcome.evaluations - outcome.history.back().evaluations;
    if (limits_.stall > 0 && fruitless >= limits_.stall) outcome.stopped = StopReason::stall;
    if (limits_.deadline.passed()) outcome.stopped = StopReason::time;
    if (limits_.deadline.was_interrupted()) outcome.stopped = StopReason::interrupted;
    return outcome.stopped.has_value();
  }

  std::size_t longest_prefix(const std::vector<PoolId>& order) {
    std::size_t low = 0;
    for (std::size_t high = order.size(); low < high && !must_stop();) {
      const std::size_t middle = (low + high + 1) / 2;
      if (empties({order.begin(), order.begin() + static_cast<std::ptrdiff_t>(middle)},
                  is_search(method_) ? Method::bfd : method_)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /// Tries each pool after the first `length` with those. The ones that can be emptied too join the front.
  void extend(std::vector<PoolId>& order, std::size_t& length, Method method) {
    for (auto pool = order.begin() + static_cast<std::ptrdiff_t>(length); pool != order.end() && !must_stop(); ++pool) {
      const auto end = order.begin() + static_cast<std::ptrdiff_t>(length);
      std::vector<PoolId> sources(order.begin(), end);
      sources.push_back(*pool);
      if (!empties(std::move(sources), method)) continue;
      std::rotate(end, pool, pool + 1);
      ++length;
    }
  }

  /// A quick test of space alone, which spares most hopeless sets their packing.
  [[nodiscard]] bool may_fit(const std::vector<PoolId>& sources, const std::vector<PoolId>& targets) const {
    double room = 0;
    for (const PoolId pool : targets) room += std::max(ledger_.room(false)[pool], ledger_.room(true)[pool]);
    for (const PoolId pool : sources) room -= listed_[pool];
    return room > -1 || !filters_.rules().has(VolumeFilter::capacity);
  }

  bool empties(std::vector<PoolId> sources, Method method) {
    std::vector<PoolId> sorted = sources;
    std::ranges::sort(sorted);
    std::vector<PoolId> targets;
    std::ranges::set_difference(targets_, sorted, std::back_inserter(targets));
    if (!may_fit(sources, targets)) return false;
    std::vector<VolumeId> volumes;
    for (const PoolId pool : sources) volumes.insert(volumes.end(), members_[pool].begin(), members_[pool].end());

    const VolumePacking packing = packing_of(filters_, volumes, std::move(targets));
    const PlaceSettings brief{.search = {.seed = limits_.seed, .evaluations = evaluations_a_set, .population = 0},
                              .time = limits_.deadline.left()};
    SerialExecutor alone;
    const Assignment bins = pack_items(packing.problem, method, brief, alone).placement.assignment;
    ++best_.outcome.evaluations;
    if (contains(bins, unplaced)) return false;
    std::vector<Migration> migrations;
    migrations.reserve(volumes.size());
    for (std::size_t position = 0; position < volumes.size(); ++position) {
      migrations.push_back({volumes[position], ledger_.pool_of(volumes[position]), packing.pool_of(position, bins)});
    }
    if (std::pair(sources.size(), best_.migrations.size()) > std::pair(best_.emptied.size(), migrations.size())) {
      keep(std::move(sources), std::move(migrations));
    }
    return true;
  }

  void keep(std::vector<PoolId> emptied, std::vector<Migration> migrations) {
    // Cinder counts a thin volume against the room for thick ones, so on a thin pool those go first.
    std::ranges::stable_partition(migrations, [&](const Migration& move) {
      return storage_.is_thick(move.volume) && storage_.pools[move.to].is_thin;
    });
    Outcome& outcome = best_.outcome;
    outcome.placement.objective = static_cast<double>(ledger_.pools_in_use() - emptied.size());
    outcome.history.push_back({outcome.evaluations, limits_.deadline.elapsed(), {0, outcome.placement.objective}});
    if (limits_.on_progress) limits_.on_progress(outcome.history.back());
    best_.emptied = std::move(emptied);
    best_.migrations = std::move(migrations);
  }

  /// As if every pool that may be emptied were, and their volumes were packed afresh. A pool keeps room for what it
  /// holds today, even if that is more than the filters would admit.
  std::size_t bound() {
    VolumeRules loose = filters_.rules();
    loose.set(VolumeFilter::same_backend, false);
    loose.set(VolumeFilter::different_backend, false);
    PoolFilters filters(ledger_, loose);
    std::vector<VolumeId> volumes;
    for (const PoolId pool : sources_) volumes.insert(volumes.end(), members_[pool].begin(), members_[pool].end());
    std::vector<PoolId> in_use;
    for (PoolId pool = 0; pool < std::ssize(members_); ++pool) {
      if (ledger_.is_in_use(pool)) in_use.push_back(pool);
    }
    const VolumePacking today = packing_of(filters, volumes, in_use);
    Packing afresh{today.problem.sizes, Matrix(in_use.size(), today.problem.dimensions()),
                   in_use.size() - sources_.size()};
    afresh.kinds = today.problem.kinds;
    afresh.allowed = today.problem.allowed;
    std::vector<std::size_t> bins(members_.size());
    for (std::size_t bin = 0, kept = 0, next = afresh.open_bins; bin < in_use.size(); ++bin) {
      const PoolId pool = today.pools[bin];
      bins[pool] = std::ranges::binary_search(sources_, pool) ? next++ : kept++;
      std::ranges::copy(today.problem.room[bin], afresh.room[bins[pool]].begin());
      for (std::size_t kind = 0; kind < afresh.allowed.size(); ++kind)
        afresh.allowed[kind][bins[pool]] = today.problem.allowed[kind][bin];
    }
    for (std::size_t item = 0; item < volumes.size(); ++item) {
      const std::size_t own = bins[ledger_.pool_of(volumes[item])];
      std::ranges::transform(afresh.room[own], afresh.sizes[item], afresh.room[own].begin(), std::plus());
      if (!afresh.kinds.empty()) afresh.allowed[afresh.kinds[item]][own] = true;
    }
    return packing_bound(afresh);
  }

  const Storage& storage_;
  PoolLedger ledger_;
  PoolFilters filters_;
  Method method_;
  SearchSettings limits_;
  std::vector<std::vector<VolumeId>> members_;
  std::vector<double> listed_;   ///< The size of those.
  std::vector<PoolId> sources_;  ///< The pools that may be emptied.
  std::vector<PoolId> targets_;  ///< And those that may be filled.
  Consolidation best_;
};

}  // namespace

Consolidation consolidate(const Storage& storage, const VolumeRules& rules, Method method,
                          const PlaceSettings& settings) {
  return Planner(storage, rules, method, settings).run();
}

}  // namespace gridwright
