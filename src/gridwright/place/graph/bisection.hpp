#pragma once

#include <gridwright/place/graph/machine.hpp>
#include <gridwright/place/graph/weighted_graph.hpp>

namespace gridwright {

/// Halves the graph as the machine is halved, down to single processors. Vertices of equal load end up within the
/// capacities, and others close to them.
Assignment bisect_recursively(const WeightedGraph& graph, const Machine& machine, Trial& trial);

}  // namespace gridwright
