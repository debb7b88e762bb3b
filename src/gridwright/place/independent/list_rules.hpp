#pragma once

#include <cstdint>

#include <gridwright/model/placement.hpp>
#include <gridwright/search/deadline.hpp>

namespace gridwright {

/// Which task goes next to the machine that would finish it first.
enum class ListRule : std::uint8_t {
  min_min,    ///< The one that would finish soonest.
  max_min,    ///< The one that would finish last.
  sufferage,  ///< The one that would lose most on its second-best machine.
};

/// Quadratic in the number of tasks, but for `min_min`. Those that are left at the deadline go in their own order.
Assignment place_by_rule(const Matrix& times, ListRule rule, const Deadline& deadline);

}  // namespace gridwright
