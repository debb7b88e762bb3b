#pragma once

#include <span>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/data_grid.hpp>
#include <gridwright/model/placement.hpp>

// The audit's checks of data grids and workflows. For a data grid they all include that no store is ever over-full,
// that no master is lost, no copy doubled and none deleted while it is pinned, and that a file is only sent from
// where it is.
namespace gridwright {

/// Each job's files are at its site from its start to its end.
Faults audit_staged_data(const DataLayout& layout, const DataLog& log, const JobTable& runs);

/// Each job gets its files in order, from a copy at its site or by a transfer, and has the time to process them; and
/// no site runs more than its cores allow. `sites` is by store.
Faults audit_streamed_data(const DataLayout& layout, const DataLog& log, const JobTable& runs,
                           std::span<const Pool> sites, Seconds compute_step);

/// No task starts before its parents have completed and their data has come to it. `carried` says which edge each
/// transfer was for, and `endpoints` where each site is, by the id of its name in `runs`.
Faults audit_workflow(const JobTable& runs, std::span<const Traffic> edges, std::span<const Transfer> transfers,
                      std::span<const std::uint32_t> carried, std::span<const Endpoint> endpoints);

}  // namespace gridwright
