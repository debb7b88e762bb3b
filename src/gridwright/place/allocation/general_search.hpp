#pragma once

#include <memory>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// The search for any allocation. A gene is a node's processor. The graph must outlive it.
std::unique_ptr<SearchProblem> general_search(const ModuleGraph& graph);

}  // namespace gridwright
