#pragma once

#include <gridwright/analysis/audit.hpp>
#include <gridwright/grid/balancing/record.hpp>
#include <gridwright/grid/balancing/setup.hpp>

namespace gridwright::balancing {

/// Follows every task through its steps: it is in one place at a time, gets all of its work and no more, and moves only
/// as it may; and no node gives out more than its cores. It shares no logic with what it checks.
Faults audit_steps(const JobTable& workload, const JobTable& runs, const Setup& setup, const Record& record);

}  // namespace gridwright::balancing
