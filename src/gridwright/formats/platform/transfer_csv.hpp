#pragma once

#include <optional>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Reads the columns `src`, `dst`, `bytes` and `start`, in any order. Throws InputError with the line, also for a
/// transfer that has no route. Dates count from `origin`, a Unix time; without one they are refused.
std::vector<Transfer> read_transfers(Input& input, const Platform& platform, const ReadOptions& options,
                                     std::optional<double> origin);

}  // namespace gridwright
