#pragma once

#include <array>

#include <gridwright/model/packing.hpp>
#include <gridwright/place/place.hpp>

namespace gridwright {

/// The methods that `pack_items` takes, without `automatic`.
inline constexpr std::array packing_methods{Method::ffd, Method::bfd, Method::local, Method::ga};

/// The objective is the number of bins used, and an item that fits nowhere is `unplaced`. A search starts from the
/// results of `ffd` and `bfd`. The bound is left to `packing_bound`. Under MPI every rank calls it, and gets the same.
Outcome pack_items(const Packing& problem, Method method, const PlaceSettings& settings, Executor& executor);

/// The problem without the items that are `unplaced`.
Packing placed_part(const Packing& problem, const Assignment& on);

}  // namespace gridwright
