#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/core/tally.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// The jobs of one or more files, with whatever else they said and whatever was left out.
struct Log {
  JobTable jobs;
  std::string format;
  std::optional<std::int32_t> cores;  ///< The machine's size, if the file states it.
  std::string zone;                   ///< The site's time zone, if the file states it.
  Tally skipped;                      ///< Records that did not become rows.
  std::vector<std::string> ignored;   ///< Fields and columns that were not used, each with the reason.
  std::vector<std::string> notices;
};

}  // namespace gridwright
