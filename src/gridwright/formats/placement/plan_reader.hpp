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

/// Reads JSON, or CSV with the columns task, processor, start and end. Throws InputError unless each task stands once.
WrittenPlan read_plan(Input& input, const Roster& tasks);

}  // namespace gridwright
