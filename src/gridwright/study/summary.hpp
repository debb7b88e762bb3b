#pragma once

#include <gridwright/core/datum.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// What a summary needs to know of where the jobs ran.
struct MachineFacts {
  std::string policy;
  double cores = 0;
  double speed = 1;  ///< Of the average core.
  bool needs_estimates = false;
};

/// The figures of a run: what was simulated, skipped, lost and adjusted, the metrics, and the same for the log.
Datum summarise(const Simulation& simulation, const JobTable& runs);
Datum summarise(const Workload& workload, const MachineFacts& machine, const JobTable& runs);

/// Leaves out of a result the jobs that only set the scene. False if there are none, so that its summary stands.
bool drop_warm_up(const Workload& workload, JobTable& runs);

}  // namespace gridwright
