#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include <gridwright/core/random.hpp>
#include <gridwright/search/deadline.hpp>

namespace gridwright {

/// A candidate, in whatever code its problem chooses: a processor, a choice, or a step along a range of reals.
using Genome = std::vector<std::int32_t>;

/// Lower is better, field by field. No field may be NaN.
struct Score {
  double violation = 0;  ///< How far the constraints are broken; 0 if feasible.
  double cost = 0;
  double tiebreak = 0;  ///< Leads the search across plateaus of the cost.

  friend auto operator<=>(const Score&, const Score&) = default;
};

struct Individual {
  Genome genes;
  Score score;
};

/// What one evaluation may use.
struct Trial {
  Random random;             ///< Its own stream, whichever worker runs it.
  const Deadline& deadline;  ///< A long step should end early, with a valid genome, once this has passed.
  bool is_child = false;     ///< Made by `cross`, and so already near good solutions.
};

/// What the genetic algorithm needs to know of a problem. Every function is called on many threads at once.
class SearchProblem {
 public:
  virtual ~SearchProblem() = default;

  [[nodiscard]] virtual Genome create(Trial& trial) const = 0;

  /// A child, with any mutation.
  [[nodiscard]] virtual Genome cross(const Genome& better, const Genome& other, Trial& trial) const = 0;

  /// Scores the genes, after improving them if the problem has a local search.
  virtual Score evaluate(Genome& genes, Trial& trial) const = 0;

  /// How unlike two candidates are, on any scale; 0 for clones. By default, the number of genes that differ.
  [[nodiscard]] virtual double distance(const Genome& a, const Genome& b) const;
};

}  // namespace gridwright
