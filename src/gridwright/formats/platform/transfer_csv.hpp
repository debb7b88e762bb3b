#pragma once

#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Reads the columns `src`, `dst`, `bytes` and `start`, in any order. Throws InputError with the line, also for a
/// transfer that has no route.
std::vector<Transfer> read_transfers(Input& input, const Platform& platform, const ReadOptions& options);

}  // namespace gridwright
