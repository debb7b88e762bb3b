#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// The `after` column, resolved to rows. An id means every run of that job, and every task if it is an array's.
class Dependencies {
 public:
  /// The number of an id that jobs depend on; 0 for none.
  using Target = std::uint32_t;

  struct Link {
    Target before;
    Row after;
    bool needs_success;  ///< Written `afterok:ID`.
  };

  Dependencies() = default;

  /// Ids that are not in the table, as when a window cuts a chain, hold nothing back and get a notice.
  Dependencies(const JobTable& jobs, std::vector<std::string>& notices);

  /// Ordered by `before`.
  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] std::span<const Link> links_from(Target before) const;

  /// One more than the highest target.
  [[nodiscard]] std::size_t target_count() const { return target_count_; }

  /// What a row is part of: by its own id, and by its array's.
  [[nodiscard]] std::array<Target, 2> targets_of(Row row) const {
    return row < targets_.size() ? targets_[row] : std::array<Target, 2>{};
  }

 private:
  std::vector<Link> links_;
  std::vector<std::array<Target, 2>> targets_;
  std::size_t target_count_ = 0;
};

}  // namespace gridwright
