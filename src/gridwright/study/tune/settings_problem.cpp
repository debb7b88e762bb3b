#include <algorithm>
#include <cmath>

#include <gridwright/study/tune/settings_problem.hpp>

namespace gridwright {

std::int32_t SettingsProblem::any_position(std::size_t axis, Random& random) const {
  return static_cast<std::int32_t>(random.between(0, static_cast<std::int64_t>(axes_[axis].size()) - 1));
}

std::int32_t SettingsProblem::within(std::size_t axis, double position) const {
  return static_cast<std::int32_t>(std::clamp(std::round(position), 0.0, static_cast<double>(axes_[axis].size() - 1)));
}

Genome SettingsProblem::create(Trial& trial) const {
  constexpr double chance_to_stay = 0.25;
  Genome genes = present_;
  for (std::size_t axis = 0; axis < genes.size(); ++axis) {
    if (genes.size() == 1 || !trial.random.chance(chance_to_stay)) genes[axis] = any_position(axis, trial.random);
  }
  return genes;
}

std::int32_t SettingsProblem::mutated(std::size_t axis, std::int32_t position, Random& random) const {
  constexpr double chance_to_return = 0.1;
  constexpr double chance_to_leap = 0.1;
  if (position != present_[axis] && random.chance(chance_to_return)) return present_[axis];
  if (!axes_[axis].is_range() || random.chance(chance_to_leap)) return any_position(axis, random);
  // Steps of every size are alike in chance, so no schedule has to shrink them.
  const double longest = std::max(static_cast<double>(axes_[axis].size()) / 4, 1.0);
  const double step = std::pow(longest, random.uniform());
  return within(axis, position + (random.chance(0.5) ? step : -step));
}

Genome SettingsProblem::cross(const Genome& better, const Genome& other, Trial& trial) const {
  constexpr double chance_to_follow_line = 0.4;
  constexpr int most_tries = 20;
  Random& random = trial.random;
  Genome child = better;
  // Weights act through their ratios, so good ones lie along lines.
  const bool follows_line = random.chance(chance_to_follow_line);
  const double share = random.uniform(-0.5, 0.75);
  for (std::size_t axis = 0; axis < child.size(); ++axis) {
    if (follows_line && axes_[axis].is_range()) {
      child[axis] = within(axis, better[axis] + share * (other[axis] - better[axis]));
    } else if (random.chance(0.35)) {
      child[axis] = other[axis];
    }
    if (random.chance(1.0 / static_cast<double>(child.size() + 1))) child[axis] = mutated(axis, child[axis], random);
  }
  for (int tries = 0; tries < most_tries && (child == better || child == other); ++tries) {
    const auto axis = static_cast<std::size_t>(random.between(0, std::ssize(child) - 1));
    child[axis] = mutated(axis, child[axis], random);
  }
  return child;
}

Score SettingsProblem::evaluate(Genome& genes, Trial& /*trial*/) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = scores_.find(genes); found != scores_.end()) return found->second;
  }
  Score score = score_(genes);
  score.tiebreak = distance(genes, present_);
  const std::scoped_lock lock(mutex_);
  return scores_[genes] = score;
}

double SettingsProblem::distance(const Genome& a, const Genome& b) const {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    const double apart = std::abs(a[axis] - b[axis]);
    sum += axes_[axis].is_range() ? apart / static_cast<double>(axes_[axis].size()) : std::min(apart, 0.5);
  }
  return sum;
}

}  // namespace gridwright
