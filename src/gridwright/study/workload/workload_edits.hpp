#pragma once

#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/model/cell.hpp>

// What-ifs on the jobs themselves.
namespace gridwright {

std::vector<Setting> edit_settings();

/// Applies `workload.edit` in order, then adds `workload.job`. Each edit gets a notice with its count.
/// Neither this nor jitter touches a job that the log started before `opening`.
void edit_jobs(const Scope& workload, const Clock& clock, std::uint64_t seed, Time opening, JobTable& jobs,
               std::vector<std::string>& notices);

/// Delays each submission by up to `most`, at random.
void jitter_arrivals(JobTable& jobs, Seconds most, std::uint64_t seed, Time opening);

/// Divides the gaps between arrivals, from `anchor` on.
void scale_load(JobTable& jobs, double load, Time anchor);

}  // namespace gridwright
