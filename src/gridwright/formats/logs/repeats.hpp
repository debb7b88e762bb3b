#pragma once

#include <cstdint>

#include <gridwright/core/calendar.hpp>
#include <gridwright/model/log.hpp>

namespace gridwright::logs {

enum class Repeats : std::uint8_t {
  identical,  ///< Rows are one run only if they have the same id, submission and start, and nothing tells them apart.
  evolving,   ///< A later record may also tell more of a run: that it started, ended or was resized.
};

/// Leaves one row for each run that several records describe, takes out the time in which runs of one job overlap,
/// and numbers the attempts of requeued jobs. Expected time is linear in the rows.
void merge_repeats(Log& log, Repeats kind, const Zone& zone);

}  // namespace gridwright::logs
