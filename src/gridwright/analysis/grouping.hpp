#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// A division of a table's rows.
struct Groups {
  std::vector<std::string> labels;  ///< In the order that people expect. A group may have no rows.
  std::vector<std::uint32_t> of_row;
};

/// What jobs can be grouped by: the columns that name something, `state`, and `size` in powers of two of cores.
std::vector<std::string_view> grouping_keys();

/// A key as people type it, such as `Partition`, by its own name: `queue`.
std::string grouping_key(std::string_view typed);

/// Throws InputError for an unknown key.
Groups group_jobs(const JobTable& jobs, std::string_view key);

}  // namespace gridwright
