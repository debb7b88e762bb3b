#pragma once

#include <any>
#include <memory>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {

struct GridResult;

/// What one run of a model gave.
struct Result {
  JobTable jobs;  ///< A row per run of a job.
  Datum summary;
  std::shared_ptr<const GridResult> grid;  ///< Null unless a grid was simulated.
  std::vector<ResultFile> files;           ///< The model's own tables. Each keeps alive what it writes.
  std::any details;                        ///< What the model's audit needs besides the jobs.
};

}  // namespace gridwright
