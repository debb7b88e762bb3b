#pragma once

#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/place/place.hpp>

// What `place` prints and saves.
namespace gridwright::cli {

const Roster& processors_of(const PlacementProblem& problem);

/// The figures of one method. Times are left out unless `is_timed`, so that a repeatable run repeats to the byte.
Datum outcome_figures(const Outcome& outcome, bool is_timed);
Datum history_rows(const Outcome& outcome, bool is_timed);

/// The figures, the assignment and the history.
Datum outcome_record(const Outcome& outcome, bool is_timed);

/// A row for each module or task.
std::string assignment_csv(const PlacementProblem& problem, const Placement& placement);

std::string outcome_text(const PlacementProblem& problem, const Outcome& outcome, bool is_timed);
std::string comparison_text(const std::vector<Outcome>& outcomes, bool is_timed);

/// With six significant digits, or every whole one.
std::string format_cost(double cost);

}  // namespace gridwright::cli
