#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/place/packing/packing_bound.hpp>
#include <gridwright/storage/volume_packing.hpp>
#include <gridwright/storage/volume_placer.hpp>

namespace gridwright {

VolumePlacer::VolumePlacer(const Storage& storage, const VolumeRules& rules, std::uint64_t seed)
    : ledger_(storage), filters_(ledger_, rules), weighers_(ledger_, rules, seed) {
  for (PoolId pool = 0; pool < std::ssize(storage.pools); ++pool) {
    (storage.pools[pool].is_measured() ? measured_ : unmeasured_).push_back(pool);
  }
}

VolumeDecisions VolumePlacer::place(std::span<const VolumeId> batch, Method method, const PlaceSettings& settings,
                                    Executor& executor) {
  const Deadline clock;
  const bool is_plain = unmeasured_.empty() && ledger_.storage().hints.empty();
  VolumeDecisions decisions = method == Method::cinder ? place_as_cinder(batch)
                              : is_search(method) && !is_plain
                                  ? search_against_first_fit(batch, method, settings, executor)
                                  : pack_batch(batch, method, settings, executor);
  Outcome& outcome = decisions.outcome;
  outcome.placement = {.objective = static_cast<double>(ledger_.pools_in_use())};
  outcome.elapsed = clock.elapsed();
  const auto rejected = static_cast<double>(std::ranges::count(decisions.verdicts, unplaced, &Verdict::pool));
  const Score last{rejected, outcome.placement.objective};
  if (outcome.history.empty() || outcome.history.back().score.cost != last.cost) {
    outcome.history.push_back({outcome.evaluations, outcome.elapsed, last});
  }
  return decisions;
}

void VolumePlacer::retract(const VolumeDecisions& decisions) {
  for (const Verdict& verdict : decisions.verdicts) {
    if (verdict.pool != unplaced) ledger_.remove(verdict.volume);
  }
}

VolumeDecisions VolumePlacer::place_as_cinder(std::span<const VolumeId> batch) {
  VolumeDecisions decisions{.outcome = {.method = std::string(name_of(Method::cinder))}};
  for (const VolumeId volume : batch) {
    filters_.find_candidates(volume, filters_.kind_of(volume).pools, candidates_);
    Verdict& verdict = decisions.verdicts.emplace_back(Verdict{volume});
    verdict.candidates = static_cast<std::int32_t>(candidates_.size());
    if (candidates_.empty()) {
      verdict.stopped_by = filters_.obstacle(volume);
      ++decisions.outcome.crowded_out;
    } else {
      ledger_.add(volume, verdict.pool = weighers_.choose(volume, candidates_));
    }
  }
  return decisions;
}

/// A volume that was packed as one with others may fit where they all did not.
PoolId VolumePlacer::last_resort(VolumeId volume) {
  const PoolFilters::Kind& kind = filters_.kind_of(volume);
  filters_.find_candidates(volume, filters_.is_tied(volume) ? kind.pools : unmeasured_, candidates_);
  std::erase_if(candidates_, [&](PoolId pool) { return !kind.allows[pool]; });
  if (candidates_.empty()) return unplaced;
  return std::ranges::min(candidates_, {}, [&](PoolId pool) {
    return std::pair(!ledger_.storage().pools[pool].is_measured(), !ledger_.is_in_use(pool));
  });
}

VolumeDecisions VolumePlacer::pack_batch(std::span<const VolumeId> batch, Method method, const PlaceSettings& settings,
                                         Executor& executor) {
  const VolumePacking packing = packing_of(filters_, batch, measured_);
  VolumeDecisions decisions{.outcome = pack_items(packing.problem, method, settings, executor)};
  std::vector<VolumeId> left;
  for (std::size_t position = 0; position < batch.size(); ++position) {
    const PoolId pool = packing.pool_of(position, decisions.outcome.placement.assignment);
    if (pool == unplaced) {
      left.push_back(batch[position]);
      continue;
    }
    ledger_.add(batch[position], pool);
    decisions.verdicts.push_back({batch[position], pool});
  }
  bool is_rejection_proven = decisions.outcome.crowded_out == 0 && unmeasured_.empty();
  std::size_t rejected = 0;
  for (const VolumeId volume : left) {
    Verdict& verdict = decisions.verdicts.emplace_back(Verdict{volume, last_resort(volume)});
    if (verdict.pool != unplaced) {
      ledger_.add(volume, verdict.pool);
      continue;
    }
    verdict.stopped_by = filters_.obstacle(volume);
    is_rejection_proven = is_rejection_proven && !filters_.is_tied(volume);
    ++rejected;
  }
  decisions.outcome.crowded_out = is_rejection_proven ? 0 : rejected;
  return decisions;
}

/// The search does not see what `last_resort` will place, so its plan must beat first fit's in the end. If the pools
/// overflow into unmeasured ones, their room goes first to the volumes that have nowhere else to go.
VolumeDecisions VolumePlacer::search_against_first_fit(std::span<const VolumeId> batch, Method method,
                                                       const PlaceSettings& settings, Executor& executor) {
  const auto standing = [&](const VolumeDecisions& decisions) {
    return std::pair(std::ranges::count(decisions.verdicts, unplaced, &Verdict::pool), ledger_.pools_in_use());
  };
  const auto overflows = [&](const Verdict& verdict) {
    return verdict.pool != unplaced && !ledger_.storage().pools[verdict.pool].is_measured();
  };
  VolumeDecisions greedy = pack_batch(batch, Method::ffd, settings, executor);
  const auto to_beat = standing(greedy);
  retract(greedy);

  const bool is_crowded = std::ranges::any_of(greedy.verdicts, overflows);
  std::vector<VolumeId> first;
  std::vector<VolumeId> rest;
  for (const VolumeId volume : batch) {
    (is_crowded && !filters_.is_tied(volume) && last_resort(volume) != unplaced ? rest : first).push_back(volume);
  }
  VolumeDecisions searched = pack_batch(first, method, settings, executor);
  const VolumeDecisions later = pack_batch(rest, Method::ffd, settings, executor);
  append_all(searched.verdicts, later.verdicts);
  searched.outcome.crowded_out += later.outcome.crowded_out;
  if (!rest.empty()) searched.outcome.history.clear();
  if (standing(searched) <= to_beat) return searched;

  retract(searched);
  for (const Verdict& verdict : greedy.verdicts) {
    if (verdict.pool != unplaced) ledger_.add(verdict.volume, verdict.pool);
  }
  searched.verdicts = std::move(greedy.verdicts);
  searched.outcome.history.clear();
  searched.outcome.crowded_out = greedy.outcome.crowded_out;
  return searched;
}

std::size_t pools_bound(const PoolLedger& ledger, VolumeRules rules, std::span<const VolumeId> volumes) {
  rules.set(VolumeFilter::same_backend, false);
  rules.set(VolumeFilter::different_backend, rules.has(VolumeFilter::different_backend) && rules.is_mutual);
  PoolFilters filters(ledger, rules);
  return packing_bound(packing_of(filters, volumes, in_order(ledger.storage().pools.size())).problem);
}

}  // namespace gridwright
