#pragma once

#include <string>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// A workflow's schedule, as `place` prints it.
struct WrittenPlan {
  Placement placement;                  ///< Its assignment holds positions in `processors`.
  std::vector<std::string> processors;  ///< Their numbers or names, as written.
};

class TableFields;

const TableFields& plan_fields();

/// Reads JSON, or CSV with the columns task, processor, start and end. Throws InputError unless each task stands once.
WrittenPlan read_plan(Input& input, const Roster& tasks);

/// The same, for the tasks that the plan itself names.
WrittenPlan read_plan_alone(Input& input);

}  // namespace gridwright
