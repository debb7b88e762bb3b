#pragma once

#include <gridwright/model/packing.hpp>

namespace gridwright {

/// No packing of all the items uses fewer bins.
std::size_t packing_bound(const Packing& problem);

}  // namespace gridwright
