#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include <gridwright/search/problem.hpp>
#include <gridwright/study/sweep/axis.hpp>

namespace gridwright {

/// A search among the combinations of some axes. A gene is a position on its axis.
class SettingsProblem : public SearchProblem {
 public:
  /// `present` is the baseline, or what is nearest to it; of equal candidates the nearer one wins.
  /// `score` must depend on nothing but the genes, as it is asked only once for each.
  SettingsProblem(const std::vector<Axis>& axes, Genome present, std::function<Score(const Genome&)> score)
      : axes_(axes), present_(std::move(present)), score_(std::move(score)) {}

  [[nodiscard]] Genome create(Trial& trial) const override;
  [[nodiscard]] Genome cross(const Genome& better, const Genome& other, Trial& trial) const override;
  Score evaluate(Genome& genes, Trial& trial) const override;
  [[nodiscard]] double distance(const Genome& a, const Genome& b) const override;

 private:
  [[nodiscard]] std::int32_t any_position(std::size_t axis, Random& random) const;
  [[nodiscard]] std::int32_t within(std::size_t axis, double position) const;
  [[nodiscard]] std::int32_t mutated(std::size_t axis, std::int32_t position, Random& random) const;

  const std::vector<Axis>& axes_;
  Genome present_;
  std::function<Score(const Genome&)> score_;
  mutable std::mutex mutex_;
  mutable std::map<Genome, Score> scores_;
};

}  // namespace gridwright
