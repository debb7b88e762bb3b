#pragma once

#include <functional>

#include <gridwright/place/allocation/module_graph.hpp>

// Saying which limit cannot be met.
namespace gridwright {

/// Throws InputError if counting shows that no placement exists.
void check_plain_feasibility(const AllocationProblem& problem, const ModuleGraph& graph);

/// For a problem that has no placement: an error that names the constraints that are to blame. Those are what remains
/// after leaving out each one without which `is_proven_infeasible` still holds.
InputError infeasibility_error(const AllocationProblem& problem,
                               const std::function<bool(const ModuleGraph&)>& is_proven_infeasible);

}  // namespace gridwright
