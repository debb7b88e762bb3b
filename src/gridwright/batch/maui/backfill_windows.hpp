#pragma once

#include <functional>
#include <vector>

#include <gridwright/batch/maui/priority.hpp>

namespace gridwright::maui {

/// Backfills window by window, the shortest first. A window is the free nodes that stay free for longer than the
/// window before, and it lasts as long as the first of them does.
class BackfillWindows {
 public:
  BackfillWindows(const Rules& rules, ClusterState& state) : rules_(rules), state_(state) {}

  /// Calls `start(entry)` for each of the `jobs`, given in order of priority, that has been placed at this `level`.
  /// That must take the entry off its list.
  void fill(const std::vector<Entry*>& jobs, Level level, const std::function<void(Entry&)>& start);

 private:
  [[nodiscard]] double worth(const Entry& entry) const;
  void arrange(std::int64_t free_cores);
  void put_best_combination_first(std::int64_t free_cores);

  const Rules& rules_;
  ClusterState& state_;
  NodeSet window_;
  std::vector<std::pair<Seconds, NodeId>> gaps_;
  std::vector<Entry*> candidates_;
};

}  // namespace gridwright::maui
