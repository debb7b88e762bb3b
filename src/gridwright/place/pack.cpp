#include <algorithm>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/place/packing/packing_bound.hpp>
#include <gridwright/place/packing/packing_search.hpp>

namespace gridwright {
namespace {

constexpr std::size_t population = 12;

/// The problem with only some of its items, which are in ascending order.
Packing part_of(const Packing& whole, const std::vector<std::int32_t>& items) {
  Packing part{Matrix(items.size(), whole.dimensions()), whole.room, whole.open_bins, {}, whole.allowed};
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::ranges::copy(whole.sizes[items[i]], part.sizes[i].begin());
    if (!whole.kinds.empty()) part.kinds.push_back(whole.kinds[items[i]]);
    if (whole.apart.empty()) continue;
    std::vector<std::int32_t>& rivals = part.apart.emplace_back();
    for (const std::int32_t rival : whole.apart[items[i]]) {
      const auto found = std::ranges::lower_bound(items, rival);
      if (found != items.end() && *found == rival) rivals.push_back(static_cast<std::int32_t>(found - items.begin()));
    }
  }
  return part;
}

/// Of a problem in which every item alone fits some bin.
Outcome search(const Packer& packer, Assignment first_fit, SearchSettings settings, Executor& executor) {
  std::vector<Genome> starts{std::move(first_fit)};
  const auto ranks_before = [&](const Genome& a, const Genome& b) { return packer.score(a) < packer.score(b); };
  const std::size_t bound = packing_bound(packer.problem());
  const Score first = packer.score(starts.front());
  if (first.violation == 0 && first.cost <= static_cast<double>(bound)) {
    return {.placement = {std::move(starts.front())},
            .stopped = StopReason::optimal,
            .history = {{0, settings.deadline.elapsed(), first}}};
  }
  const Milestone beginning{0, settings.deadline.elapsed(), first};
  if (std::optional<Assignment> best_fit = packer.best_fit(settings.deadline.share(0.5))) starts.push_back(*best_fit);
  if (first.violation > 0) {
    starts.push_back(packer.first_fit(std::vector(packer.decreasing().rbegin(), packer.decreasing().rend())));
  }
  std::ranges::stable_sort(starts, ranks_before);
  settings.starts = std::move(starts);
  settings.bound = static_cast<double>(bound);
  if (settings.population == 0) settings.population = population;
  SearchResult result = evolve(PackingSearch(packer, bound), settings, executor);

  Outcome outcome{.placement = {std::move(result.best.genes)},
                  .evaluations = result.evaluations,
                  .stopped = result.stopped,
                  .history = {beginning}};
  for (const Milestone& step : result.history) {
    const Score& last = outcome.history.back().score;
    if (step.score.violation < last.violation || step.score.cost < last.cost) outcome.history.push_back(step);
  }
  return outcome;
}

/// Leaves out of the search the items that fit no bin even alone, so that it can tell when it is done.
Outcome search_among(const Packing& problem, const std::vector<std::int32_t>& hopeful, const SearchSettings& settings,
                     Executor& executor) {
  const Packing part = part_of(problem, hopeful);
  const Packer packer(part);
  Outcome outcome = search(packer, packer.first_fit(packer.decreasing()), settings, executor);
  Assignment on(problem.items(), unplaced);
  for (std::size_t i = 0; i < hopeful.size(); ++i) on[hopeful[i]] = outcome.placement.assignment[i];
  outcome.placement.assignment = std::move(on);
  return outcome;
}

}  // namespace

Packing placed_part(const Packing& problem, const Assignment& on) {
  std::vector<std::int32_t> items = in_order(on.size());
  std::erase_if(items, [&](std::int32_t item) { return on[item] == unplaced; });
  return part_of(problem, items);
}

Outcome pack_items(const Packing& problem, Method method, const PlaceSettings& settings, Executor& executor) {
  const SearchSettings limits = search_settings_for(method, settings);
  const Packer packer(problem);
  Assignment on =
      method == Method::bfd ? packer.best_fit().value_or(Assignment()) : packer.first_fit(packer.decreasing());
  const std::vector<std::int32_t> hopeful = packer.hopeful_items(on);
  Outcome outcome;
  if (is_search(method)) {
    outcome = hopeful.size() == on.size() ? search(packer, on, limits, executor)
                                          : search_among(problem, hopeful, limits, executor);
    on = std::move(outcome.placement.assignment);
  }
  const Score score = packer.score(on);
  outcome.method = name_of(method == Method::automatic ? Method::ga : method);
  outcome.crowded_out = static_cast<std::size_t>(score.violation) + hopeful.size() - on.size();
  outcome.placement = {std::move(on), {}, score.cost};
  outcome.elapsed = limits.deadline.elapsed();
  if (outcome.history.empty()) outcome.history.push_back({0, outcome.elapsed, score});
  return outcome;
}

}  // namespace gridwright
