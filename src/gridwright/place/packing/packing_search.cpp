#include <algorithm>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/packing/exchanges.hpp>
#include <gridwright/place/packing/packing_search.hpp>

namespace gridwright {
namespace {

/// Moves up to `count` bins from the front of `from` to the end of `to`.
void take_front(std::vector<std::int32_t>& from, std::size_t count, std::vector<std::int32_t>& to) {
  const auto end = from.begin() + static_cast<std::ptrdiff_t>(std::min(count, from.size()));
  to.insert(to.end(), from.begin(), end);
  from.erase(from.begin(), end);
}

/// Puts outside the items of every bin that the goal does not work on.
void turn_out(Assignment& on, std::size_t bins, Exchanges::Goal& goal) {
  std::vector<bool> is_kept(bins);
  for (const std::int32_t bin : goal.bins) is_kept[bin] = true;
  for (std::int32_t item = 0; item < std::ssize(on); ++item) {
    if (on[item] == unplaced || is_kept[on[item]]) continue;
    on[item] = unplaced;
    goal.outside.push_back(item);
  }
}

}  // namespace

Genome PackingSearch::create(Trial& trial) const {
  const double noise = trial.random.uniform(0, 0.3);
  std::vector<double> keys;
  keys.reserve(problem_.items());
  for (std::size_t item = 0; item < problem_.items(); ++item) {
    keys.push_back(packer_.bulk_of(item) * trial.random.uniform(1 - noise, 1));
  }
  std::vector<std::int32_t> order = in_order(keys.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::int32_t item) { return keys[item]; });

  // Where items are choosy, the roomiest bins need not be the best to open.
  const bool shuffles = !problem_.kinds.empty() && trial.random.chance(0.5);
  std::vector<std::int32_t> bins = shuffles ? shuffled(problem_.bins(), trial.random) : in_order(problem_.bins());
  std::ranges::stable_partition(bins, [&](std::size_t bin) { return bin < problem_.open_bins; });
  Assignment on(keys.size(), unplaced);
  packer_.first_fit(order, bins, on);
  return on;
}

Genome PackingSearch::cross(const Genome& better, const Genome& other, Trial& trial) const {
  const std::vector<std::int32_t> used = lightest_first(other, trial.random);
  std::vector<bool> is_inherited(problem_.bins());
  for (std::size_t count = used.empty() ? 0 : 1 + below(1 + used.size() / 8, trial.random); count > 0; --count) {
    is_inherited[used[std::max(below(used.size(), trial.random), below(used.size(), trial.random))]] = true;
  }
  const auto inherits = [&](std::int32_t bin) { return bin != unplaced && is_inherited[bin]; };
  Assignment on = better;
  for (std::size_t item = 0; item < on.size(); ++item) {
    if (inherits(on[item])) on[item] = unplaced;
    if (inherits(other[item])) on[item] = other[item];
  }
  complete(on);
  return on;
}

/// First fit for the items that have no bin, with the used bins first.
void PackingSearch::complete(Assignment& on) const {
  std::vector<std::int32_t> order;
  std::ranges::copy_if(packer_.decreasing(), std::back_inserter(order),
                       [&](std::int32_t item) { return on[item] == unplaced; });
  if (order.empty()) return;
  const std::vector<double> loads = packer_.loads(on);
  std::vector<std::int32_t> bins = in_order(loads.size());
  std::ranges::stable_partition(bins, [&](std::int32_t bin) { return loads[bin] >= 0; });
  packer_.first_fit(order, bins, on);
}

/// The used bins, roughly by their load.
std::vector<std::int32_t> PackingSearch::lightest_first(const Assignment& on, Random& random) const {
  std::vector<double> loads = packer_.loads(on);
  std::vector<std::int32_t> bins = in_order(loads.size());
  std::erase_if(bins, [&](std::int32_t bin) { return loads[bin] < 0; });
  const double noise = random.chance(0.2) ? 1 : 0.01;
  for (const std::int32_t bin : bins) loads[bin] *= random.uniform(1 - noise, 1);
  std::ranges::stable_sort(bins, {}, [&](std::int32_t bin) { return loads[bin]; });
  return bins;
}

/// Tries for every item, or else for the most.
void PackingSearch::admit_more(Assignment& on, std::size_t budget, Trial& trial) const {
  Exchanges::Goal goal{.bins = shuffled(problem_.bins(), trial.random), .counts_items = trial.random.chance(0.5)};
  for (std::int32_t item = 0; item < std::ssize(on); ++item) {
    if (on[item] == unplaced) goal.outside.push_back(item);
  }
  if (!goal.counts_items) take_front(goal.bins, std::min<std::size_t>(2, goal.bins.size() / 2), goal.spare);
  turn_out(on, problem_.bins(), goal);
  Exchanges(packer_, on, std::move(goal), trial.random).run(budget, trial.deadline);
  complete(on);
}

void PackingSearch::close_bins(Assignment& on, std::size_t count, std::size_t& budget, Trial& trial) const {
  Exchanges::Goal goal{.bins = lightest_first(on, trial.random)};
  std::erase_if(goal.bins, [&](std::size_t bin) {
    const bool closes = count > 0 && bin >= problem_.open_bins;
    count -= closes ? 1 : 0;
    return closes;
  });
  // The items of two or three spare bins give the exchanges enough pairs to choose from.
  take_front(goal.bins, std::min<std::size_t>(trial.random.chance(0.7) ? 2 : 3, goal.bins.size() / 2), goal.spare);
  turn_out(on, problem_.bins(), goal);
  Exchanges(packer_, on, std::move(goal), trial.random).run(budget, trial.deadline);
  complete(on);
}

Score PackingSearch::evaluate(Genome& genes, Trial& trial) const {
  Score best = packer_.score(genes);
  const auto keep_if_better = [&](Assignment& on) {
    const Score score = packer_.score(on);
    if (best < score) return;
    best = score;
    genes.swap(on);
  };
  std::size_t budget = std::clamp<std::size_t>(100 * problem_.items(), 500, 50'000);
  if (best.violation > 0 && !trial.deadline.passed()) {
    Assignment on = genes;
    admit_more(on, budget /= 2, trial);
    keep_if_better(on);
  }
  for (std::size_t count = 1; budget > 0 && !trial.deadline.passed(); count *= 2) {
    const auto used = static_cast<std::size_t>(best.cost);
    const std::size_t least = best.violation > 0 ? std::max<std::size_t>(problem_.open_bins, 1) : bound_;
    if (used <= least) break;
    count = std::clamp<std::size_t>((used - least) / 8, 1, count);
    Assignment on = genes;
    close_bins(on, count, budget, trial);
    keep_if_better(on);
    if (best.cost >= static_cast<double>(used)) break;
  }
  return best;
}

}  // namespace gridwright
