#pragma once

#include <string>
#include <vector>

#include <gridwright/core/column.hpp>

namespace gridwright {

/// One term of a priority: `weight` times `value`, after any caps.
struct PriorityTerm {
  std::string name;
  double value;
  double weight;
  double points;
};

/// Why a job does not start at some moment.
struct Obstacle {
  static constexpr std::size_t most_jobs_told = 5;  ///< `jobs` may end after so many.

  std::string cause;      ///< A snake_case word, such as `resources`, `limit` or `reservation`.
  std::string detail;     ///< A phrase for people, which stays the same for as long as the cause does.
  std::vector<Row> jobs;  ///< The jobs in its way, the most telling first.
  std::size_t ahead = 0;  ///< How many waiting jobs rank above it.
  double priority = 0;
  std::vector<PriorityTerm> terms;
};

}  // namespace gridwright
