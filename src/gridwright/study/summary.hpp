#pragma once

#include <gridwright/core/datum.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// The figures of a run: what was simulated, skipped, lost and adjusted, the metrics, and the same for the log.
Datum summarise(const Simulation& simulation, const JobTable& runs);

}  // namespace gridwright
