#pragma once

#include <memory>

#include <gridwright/place/allocation/module_graph.hpp>
#include <gridwright/place/independent/machine_weights.hpp>

namespace gridwright {

/// Whether the problem is only to spread tasks over machines, with no traffic and no limits.
bool has_independent_tasks(const ModuleGraph& graph);

/// The search for such a problem, which stays near the optimum of the linear relaxation. The graph must outlive it.
std::unique_ptr<SearchProblem> makespan_search(const ModuleGraph& graph, MachineWeights dual);

}  // namespace gridwright
