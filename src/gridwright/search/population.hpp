#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <gridwright/search/bytes.hpp>
#include <gridwright/search/problem.hpp>

namespace gridwright {

/// Candidates that survive by cost and diversity. Of two that are too close the worse one goes, and else the worst of
/// all. What counts as too close shrinks to nothing as the budget is spent, so the search converges when it must and no
/// sooner, whatever the budget.
class Population {
 public:
  Population() = default;

  /// Reads what `packed` wrote.
  explicit Population(Unpacker& message);
  [[nodiscard]] Bytes packed() const;

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  void make_room() { ++capacity_; }

  /// Needs one member.
  [[nodiscard]] const Individual& best() const;

  /// Two different members, each the winner of a tournament, the better one first. Needs two members.
  [[nodiscard]] std::pair<const Individual&, const Individual&> parents(Random& random) const;

  /// `spent` is the share of the budget that is gone.
  void add(Individual candidate, const SearchProblem& problem, double spent);

 private:
  [[nodiscard]] std::size_t loser(double too_close) const;
  [[nodiscard]] double mean_distance() const;

  std::vector<Individual> members_;
  std::vector<std::vector<double>> distances_;  ///< From each member to those before it.
  std::size_t capacity_ = 0;
  double founders_spread_ = -1;  ///< Negative until the population first overflows.
};

}  // namespace gridwright
