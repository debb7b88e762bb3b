#pragma once

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// No placement costs less. It takes some tens of milliseconds at most, and is weaker if the deadline cuts it short.
double allocation_bound(const ModuleGraph& graph, const Deadline& deadline);

/// A bound made safe against rounding errors, and raised to a whole number if every cost is one.
double rounded_bound(const ModuleGraph& graph, double bound);

}  // namespace gridwright
