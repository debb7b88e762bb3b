#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/model/data_grid.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {

/// Reads the scenario's files, and gives each job those that its `files` column names or that it draws from a dataset.
/// The column then lists them, and the job's work includes theirs. Stores and copies are left to `place_files`, and
/// until then a job's `sites` is the position of its dataset plus one. Throws InputError.
DataLayout draw_job_files(const Scope& scenario, Workload& workload);

}  // namespace gridwright
