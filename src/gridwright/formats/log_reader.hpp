#pragma once

#include <span>
#include <string>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

namespace gridwright {

/// Whether a text begins like a scheduler's log or Batsim's workload, which nothing else resembles.
bool is_marked_log(std::string_view head, const ReadOptions& options);

/// Reads a log or job table of any known format, which it recognises by content. Throws InputError.
Log read_log(Input& input, const ReadOptions& options);

/// Reads files, folders and result folders into one table. A run that several records describe appears once.
/// The clock is Unix time if any is a scheduler's log, and else that of the first table that has a calendar.
Log read_logs(std::span<const std::string> paths, const ReadOptions& options);

}  // namespace gridwright
