#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/model/placement.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {

Setting workflow_setting();

/// Whether a file on the disk begins like one in WfFormat.
bool is_workflow_file(const std::string& path);

/// A file in WfFormat, with its recorded run times as those on one processor.
Workflow read_recorded_workflow(Input& input, std::vector<std::string>& notices);

/// The tasks of the scenario's workflow as jobs, which have the grid that runs them extended by their scheduler.
/// Throws InputError.
Workload workflow_workload(const Scope& scenario);

}  // namespace gridwright
