#pragma once

#include <gridwright/grid/data/data_rules.hpp>
#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

/// Completes a layout from `draw_job_files` with the stores, the first copies, and the sites that can take each job.
/// Throws InputError for a file without a copy, a job that fits nowhere, and stores that cannot reach each other.
void place_files(const Scope& scenario, const JobTable& jobs, const GridSetup& setup, const DataRules& rules,
                 DataLayout& layout, std::vector<std::string>& notices);

}  // namespace gridwright
