#pragma once

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/placement.hpp>

// A checker of placements that shares no logic with the methods that find them.
namespace gridwright {

/// Every module is on a processor that it may use, every limit and rule is kept, and the objective is as claimed.
Faults audit_placement(const AllocationProblem& problem, const Placement& placement);

/// No task starts before its inputs arrive, none overlaps another, and the makespan is as claimed.
Faults audit_placement(const Workflow& problem, const Placement& placement);

}  // namespace gridwright
