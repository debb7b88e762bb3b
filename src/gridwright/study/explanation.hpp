#pragma once

#include <string_view>

#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// Replays a simulation up to the end of one job's wait, and tells what held the job back over time and how its
/// priority was made up. Throws InputError if the workload has no such job.
Datum explain_job(const Simulation& simulation, std::string_view id);

}  // namespace gridwright
