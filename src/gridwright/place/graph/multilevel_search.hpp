#pragma once

#include <memory>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// Whether the problem is to cut a large graph into balanced parts: only traffic costs, and one limit.
bool is_large_graph(const ModuleGraph& graph);

/// The search for such a problem, in which every evaluation is a multilevel pass. The graph must outlive it.
std::unique_ptr<SearchProblem> multilevel_search(const ModuleGraph& graph);

}  // namespace gridwright
