#pragma once

#include <gridwright/place/allocation/module_graph.hpp>
#include <gridwright/place/exact/programme.hpp>
#include <gridwright/place/workflow/task_graph.hpp>

// The 0-1 programmes. Their costs and times count in `unit`s, since a solver's tolerances suit only middling numbers.
namespace gridwright {

Programme programme_of(const ModuleGraph& graph, double unit = 1);

/// Of schedules no longer than `horizon`. The last variables are the tasks' starts.
Programme programme_of(const TaskGraph& graph, double horizon, double unit = 1);

}  // namespace gridwright
