#pragma once

#include <gridwright/grid/workflow/workflow_run.hpp>
#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

struct WorkflowPlan {
  std::vector<PlannedProcessor> processors;
  Seconds makespan = 0;
};

/// The plan in `workflow.plan`. A processor is the site of its name, or by its number one of the sites' cores.
/// Throws InputError.
WorkflowPlan read_workflow_plan(const Scope& workflow, const JobTable& tasks, const TaskFlow& flow,
                                const GridSetup& setup);

/// The plan that `place` makes for the sites' cores and idle routes, by the method in `workflow.scheduler`.
WorkflowPlan make_workflow_plan(const Scope& workflow, const JobTable& tasks, const TaskFlow& flow,
                                const GridSetup& setup, const IdleRoutes& routes);

}  // namespace gridwright
