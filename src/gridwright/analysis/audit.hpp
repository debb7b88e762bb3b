#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <gridwright/model/job_table.hpp>
#include <gridwright/model/pool.hpp>

// A checker of schedules that shares no logic with the schedulers. Each function returns the faults that it finds.
namespace gridwright {

using Faults = std::vector<std::string>;

/// Every job of the workload is in the results once, and none starts before it may or ends before it starts.
Faults audit_jobs(const JobTable& workload, const JobTable& runs);

/// No job starts before those that it depends on have ended.
Faults audit_dependencies(const JobTable& runs);

/// The runs at a pool never hold more cores than it has, and each lasts as long as its job and its limit say.
Faults audit_pool(const JobTable& runs, const Pool& pool, Seconds overrun, bool speed_is_steady = true);

/// How far rounding can put off a length of time that is over at `end`.
inline Seconds slack(Seconds length, Time end) { return 1e-9 + 1e-8 * length + 1e-12 * std::abs(end.seconds()); }

/// A fault about one run.
std::string fault_of(const JobTable& runs, Row row, std::string_view what);

}  // namespace gridwright
