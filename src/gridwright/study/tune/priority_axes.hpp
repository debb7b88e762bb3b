#pragma once

#include <vector>

#include <gridwright/study/sweep/variants.hpp>

namespace gridwright {

/// Ranges for the priority weights of a scenario's scheduler, each of which holds its present value or begins with
/// its default. Throws InputError if none has an effect.
std::vector<Axis> priority_axes(const Variants& scenario, const PresentValues& present);

}  // namespace gridwright
