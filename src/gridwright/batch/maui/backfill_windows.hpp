#pragma once

#include <functional>
#include <vector>

#include <gridwright/batch/maui/priority.hpp>

namespace gridwright::maui {

/// Backfills window by window, the shortest first. A window is the free nodes that stay free for longer than the
/// window before, and it lasts as long as the first of them does.
class BackfillWindows {
 public:
  BackfillWindows(const Rules& rules, ClusterState& state, const Priority& priority)
      : rules_(rules), state_(state), priority_(priority) {}

  /// Takes a job that has been placed off its list, and returns the jobs that join the queue in its place.
  using Starter = std::function<std::span<Entry* const>(Entry&)>;

  /// Starts what it can at this `level` of the `jobs`, which are in order of priority.
  void fill(const std::vector<Entry*>& jobs, Level level, const Starter& start);

 private:
  void fill_window(const std::vector<Entry*>& jobs, Level level, Seconds length, std::int64_t free_cores,
                   const Starter& start);
  [[nodiscard]] double worth(const Entry& entry) const;
  void put_best_combination_first(std::int64_t free_cores);

  const Rules& rules_;
  ClusterState& state_;
  const Priority& priority_;
  NodeSet window_;
  std::vector<std::pair<Seconds, NodeId>> gaps_;
  std::vector<Entry*> candidates_;
};

}  // namespace gridwright::maui
