#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// The `after` column, resolved to rows. An id means every run of that job, and every task if it is an array's.
class Dependencies {
 public:
  struct Link {
    Row before;
    Row after;
    bool needs_success;  ///< Written `afterok:ID`.
  };

  Dependencies() = default;

  /// Ids that are not in the table, as when a window cuts a chain, hold nothing back and get a notice.
  Dependencies(const JobTable& jobs, std::vector<std::string>& notices);

  /// Ordered by `before`.
  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] std::span<const Link> links_from(Row before) const;

 private:
  std::vector<Link> links_;
};

}  // namespace gridwright
