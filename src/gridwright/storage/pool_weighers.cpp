#include <algorithm>
#include <numeric>

#include <gridwright/storage/pool_weighers.hpp>

namespace gridwright {

PoolWeighers::Range PoolWeighers::raw_range() const {
  Range range{unmeasured, -unmeasured};
  for (const double weight : raw_) range = {std::min(range.least, weight), std::max(range.most, weight)};
  return range;
}

/// Gives the pools that do not measure their capacity a weight that puts them last.
PoolWeighers::Range PoolWeighers::weigh_unmeasured(double multiplier, Range range) {
  std::ranges::replace(raw_, unmeasured, multiplier > 0 || range.least == unmeasured ? -1 : -unmeasured);
  if (multiplier > 0) return raw_range();
  if (range.least == unmeasured) {
    ++unweighable_;
    return raw_range();
  }
  range.most = raw_range().most;
  range.most += range.most == range.least ? 10'000 : 100 * (range.most - range.least);
  std::ranges::replace(raw_, -unmeasured, range.most);
  return range;
}

PoolWeighers::Range PoolWeighers::weigh(VolumeRules::Weighing weighing, bool is_thick,
                                        std::span<const PoolId> candidates) {
  raw_.resize(candidates.size());
  if (weighing.weigher == Weigher::chance) {
    for (double& weight : raw_) weight = random_.uniform();
    return raw_range();
  }
  const std::span<const double> by_pool = weighing.weigher == Weigher::capacity    ? ledger_.virtual_free(is_thick)
                                          : weighing.weigher == Weigher::allocated ? ledger_.allocated()
                                                                                   : ledger_.volume_counts();
  std::ranges::transform(candidates, raw_.begin(), [&](PoolId pool) { return by_pool[pool]; });
  const Range range = raw_range();
  return range.most == unmeasured ? weigh_unmeasured(weighing.multiplier, range) : range;
}

/// A weight below 0 has no chance, unless none has any.
std::size_t PoolWeighers::draw() {
  for (double& weight : sums_) weight = std::max(0.0, weight);
  std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  if (sums_.back() == 0) return random_.between(0, std::ssize(sums_) - 1);
  return std::upper_bound(sums_.begin(), sums_.end() - 1, random_.uniform() * sums_.back()) - sums_.begin();
}

PoolId PoolWeighers::choose(VolumeId volume, std::span<const PoolId> candidates) {
  sums_.assign(candidates.size(), 0);
  for (const VolumeRules::Weighing& weighing : rules_.weighings) {
    const Range range = weigh(weighing, ledger_.storage().is_thick(volume), candidates);
    const double multiplier = weighing.multiplier;
    const double offset = rules_.is_stochastic ? 0 : range.least;
    const double width = rules_.is_stochastic ? 1 : range.most - range.least;
    if (width == 0) continue;
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += multiplier * ((raw_[i] - offset) / width);
  }
  return candidates[rules_.is_stochastic ? draw() : std::ranges::max_element(sums_) - sums_.begin()];
}

}  // namespace gridwright
