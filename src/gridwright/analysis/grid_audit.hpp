#pragma once

#include <span>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/platform/transfers.hpp>

// The audit's checks of grids. Like the others, they share no logic with what they check.
namespace gridwright {

class Platform;

/// A site that shares its cores gives each job the time that it needs, and never gives out more than it has.
/// The job table cannot tell that of a site whose speed varies.
Faults audit_shared(const JobTable& runs, std::span<const Pool> pools, bool speed_is_steady);

/// No user's runs cost more than the budget. `budgets` is by the users' ids.
Faults audit_budgets(const JobTable& runs, std::span<const double> budgets);

/// No job starts before its input has arrived. `arrivals` is by job.
Faults audit_inputs(const JobTable& runs, std::span<const Time> arrivals);

/// No link carries more than its bandwidth, and no transfer is faster than its route.
Faults audit_links(const Platform& platform, std::span<const Transfer> transfers, const LinkLoads& loads);

}  // namespace gridwright
