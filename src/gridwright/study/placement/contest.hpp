#pragma once

#include <gridwright/analysis/audit.hpp>
#include <gridwright/study/placement/place_request.hpp>

// What the kinds of problem that `place` takes have in common.
namespace gridwright {

/// The request's settings, with its progress reported under the name of `method`.
PlaceSettings settings_for(const PlaceRequest& request, Method method);

/// The request's method, or all that are `usable`. Throws InputError if it does not suit the `problem`.
std::vector<Method> chosen_methods(const PlaceRequest& request, std::span<const Method> usable,
                                   std::string_view problem);

/// Throws std::runtime_error if there is a fault, or if the bound exceeds the objective.
void require_sound(const Outcome& outcome, Faults faults);

/// The figures of one method. A repeatable run leaves out its times, so that it repeats to the byte.
Datum outcome_figures(const Outcome& outcome, const PlaceRequest& request);

/// The objective at each improvement.
Datum history_rows(const Outcome& outcome, const PlaceRequest& request);

// The parts of `place_file`.
Datum place_on_processors(const PlaceRequest& request, Executor& executor);
Datum place_in_bins(const PlaceRequest& request, Executor& executor);
Datum place_on_pools(const PlaceRequest& request, Executor& executor);

}  // namespace gridwright
