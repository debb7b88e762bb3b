#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/grid/data/access_pattern.hpp>

namespace gridwright {

AccessDrawer::AccessDrawer(AccessPattern pattern, std::size_t files, double shape)
    : pattern_(pattern), files_(static_cast<std::int64_t>(files)) {
  if (pattern == AccessPattern::sample) {
    deck_.resize(files);
    std::iota(deck_.begin(), deck_.end(), 0);
  }
  if (pattern < AccessPattern::zipf) return;
  // OptorSim's law never picks the last file.
  cumulative_.resize(pattern == AccessPattern::pareto ? std::max<std::size_t>(files, 2) - 1 : files);
  double rank = 0;
  double sum = 0;
  for (double& up_to_here : cumulative_) {
    ++rank;
    if (pattern == AccessPattern::geometric) {
      sum += std::pow(1 - shape, rank - 1);
    } else {
      sum += std::pow(rank, -shape) - (pattern == AccessPattern::pareto ? std::pow(rank + 1, -shape) : 0);
    }
    up_to_here = sum;
  }
}

std::int64_t AccessDrawer::next(std::size_t step, std::int64_t last, Random& random) {
  const auto count = static_cast<std::int64_t>(step);
  if (!cumulative_.empty()) {
    return std::upper_bound(cumulative_.begin(), cumulative_.end() - 1, random.uniform() * cumulative_.back()) -
           cumulative_.begin();
  }
  if (pattern_ == AccessPattern::sequential) return count % files_;
  if (pattern_ == AccessPattern::sample) {
    std::swap(deck_[step], deck_[random.between(count, files_ - 1)]);
    return deck_[step];
  }
  if (pattern_ == AccessPattern::random || step == 0) return random.between(0, files_ - 1);
  const std::int64_t stride = pattern_ == AccessPattern::walk
                                  ? 2 * random.between(0, 1) - 1
                                  : static_cast<std::int64_t>(random.normal(0, static_cast<double>(files_) / 2));
  return ((last + stride) % files_ + files_) % files_;
}

std::vector<std::uint32_t> AccessDrawer::draw(std::size_t count, Random& random) {
  std::vector<std::uint32_t> positions(count);
  std::int64_t last = 0;
  for (std::size_t step = 0; step < count; ++step) positions[step] = last = next(step, last, random);
  return positions;
}

}  // namespace gridwright
