#pragma once

#include <gridwright/place/graph/machine.hpp>
#include <gridwright/place/graph/weighted_graph.hpp>

namespace gridwright {

struct Refinement {
  double temperature = 0;  ///< At the start, in mean edges of this graph.
  std::size_t sweeps = 0;
  bool is_finest = false;  ///< Only then must the capacities be kept exactly.
};

/// Anneals the boundaries between processors. A sweep takes time in proportion to their length.
void refine(const WeightedGraph& graph, const Machine& machine, Assignment& on, const Refinement& plan, Trial& trial);

}  // namespace gridwright
