#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// Numbered cores for runs that were given only a count.
struct CoreRanges {
  std::vector<std::string> of_run;  ///< Such as "0-3 8", in the order of the rows given.
  std::int64_t end = 0;             ///< One past the highest number that was or could have been given.
};

/// Numbers the cores from `first`, so that no two runs share one and a run's are adjacent where they can be. If more
/// than `cores` are ever in use, it goes on counting. Every row must have a start and an end.
CoreRanges assign_core_ranges(const JobTable& runs, std::span<const Row> rows, std::int64_t cores,
                              std::int64_t first = 0);

}  // namespace gridwright
