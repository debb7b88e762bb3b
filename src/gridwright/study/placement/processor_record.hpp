#pragma once

#include <gridwright/core/datum.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// A valid placement as a report needs it: the kind of problem, the assignment, each processor's load, and the traffic
/// between processors.
Datum placement_record(const PlacementProblem& problem, const Placement& placement);

}  // namespace gridwright
