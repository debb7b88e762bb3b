#pragma once

#include <string>
#include <vector>

#include <gridwright/core/calendar.hpp>

namespace gridwright {

/// The columns that a reader of a scheduler's log may leave out, to save time and memory.
struct WantedColumns {
  bool requests = true;  ///< What a replay needs beyond cores: nodes, memory, GPUs per node, features and the like.
  bool allocated_memory = true;
  bool billing = true;
  bool affiliations = true;  ///< `group`, `account`, `queue` and `qos`.
  bool name = false;
  bool hosts = false;
};

/// What the user may need to tell a reader.
struct ReadOptions {
  bool skip_bad = false;                    ///< Count damaged records and go on.
  Zone zone;                                ///< Of stamps that name none.
  std::vector<std::string> columns;         ///< Of a file without a header.
  std::vector<std::string> ignore_columns;  ///< Of a job table.
  DateOrder date_order = DateOrder::unknown;
  char decimal_mark = 0;  ///< '.' or ','; 0 to find it in the file.
  WantedColumns wanted;
};

}  // namespace gridwright
