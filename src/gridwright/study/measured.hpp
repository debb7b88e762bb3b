#pragma once

#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// A result without the jobs that only set the scene: those of the warm-up, and those carried into the window.
/// They are counted in `skipped` as `not_measured`. Audit the result first, as that needs every job.
Result measured_part(const Simulation& simulation, Result result);

}  // namespace gridwright
