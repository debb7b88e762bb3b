#pragma once

#include <span>
#include <vector>

namespace gridwright {

/// The values below which the given rising `shares` of a sample lie, interpolated between neighbours as NumPy does.
/// Values must not be negative, and are overwritten. NaN for an empty sample. Linear time.
std::vector<double> percentiles(std::span<double> values, std::span<const double> shares);

}  // namespace gridwright
