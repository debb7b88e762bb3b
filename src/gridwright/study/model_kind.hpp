#pragma once

#include <string_view>

#include <gridwright/core/datum.hpp>
#include <gridwright/study/model.hpp>

namespace gridwright {

/// Which of `model_settings` a scenario has; empty if it is one of jobs at sites.
std::string_view model_table(const Scope& scenario);

/// What `inspect` tells, besides its jobs, of the model that was made of a scenario with a `model_table`.
Datum describe_model(const Model& model, const Scope& scenario);

}  // namespace gridwright
