#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

class TableFields;

const TableFields& transfer_fields();

/// A transfer between the nodes of these names. May throw InputError.
using TransferEnds = std::function<Transfer(std::string_view from, std::string_view to)>;

/// Reads the columns `src`, `dst`, `bytes` and `start`, in any order. Throws InputError with the line.
/// Dates count from `origin`, a Unix time; without one they are refused.
std::vector<Transfer> read_transfers(Input& input, const TransferEnds& ends, const ReadOptions& options,
                                     std::optional<double> origin);

/// Also refuses a transfer that has no route.
std::vector<Transfer> read_transfers(Input& input, const Platform& platform, const ReadOptions& options,
                                     std::optional<double> origin);

}  // namespace gridwright
