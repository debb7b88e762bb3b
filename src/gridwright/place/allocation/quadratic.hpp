#pragma once

#include <vector>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// The quadratic assignment problem: a permutation of as many nodes as processors, some of them perhaps idle.
struct Quadratic {
  /// Node `i` on processor `p` has `flow[i][j] * distance[p][q]` to pay for each node `j` on `q`, in each term.
  /// Every pair is thus counted at both of its ends. One term is enough if either matrix is symmetric.
  struct Term {
    Matrix flow;
    Matrix distance;
  };

  static constexpr std::size_t largest_size = 256;

  /// Whether the graph has room for one node a processor, and is small enough for tables of all pairs.
  static bool describes(const ModuleGraph& graph);

  explicit Quadratic(const ModuleGraph& graph);

  /// From symmetric matrices.
  Quadratic(Matrix flow, Matrix distance);

  [[nodiscard]] std::size_t size() const { return execution.rows(); }

  Matrix execution;
  std::vector<Term> terms;
};

/// Robust tabu search (Taillard 1991) on a table of what each swap would change. Leaves the best permutation met.
void tabu_search(const Quadratic& problem, Assignment& on, std::size_t swaps, Trial& trial);

/// The bound of Gilmore and Lawler.
double quadratic_bound(const Quadratic& problem);

/// A gene is a node's processor; the idle nodes come last.
class QuadraticSearch : public SearchProblem {
 public:
  explicit QuadraticSearch(const ModuleGraph& graph) : graph_(graph), problem_(graph) {}

  Genome create(Trial& trial) const override;
  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override;
  Score evaluate(Genome& genes, Trial& trial) const override;

 private:
  const ModuleGraph& graph_;
  Quadratic problem_;
};

}  // namespace gridwright
