#pragma once

#include <functional>
#include <vector>

#include <gridwright/batch/cluster/misfits.hpp>
#include <gridwright/batch/maui/idle_queue.hpp>

namespace gridwright::maui {

/// Backfills window by window, the shortest first. A window is the free nodes that stay free for longer than the
/// window before, and it lasts as long as the first of them does.
class BackfillWindows {
 public:
  BackfillWindows(const Rules& rules, ClusterState& state, const Priority& priority, IdleQueue& queue, Shapes& shapes)
      : rules_(rules), state_(state), priority_(priority), queue_(queue), misfits_(state, shapes) {}

  /// Takes a job that has been placed off its list.
  using Starter = std::function<void(Entry&)>;

  /// Starts what it can at this `level`.
  void fill(Level level, const Starter& start);

 private:
  void fill_window(const Starter& start);
  void list_candidates();
  [[nodiscard]] bool is_candidate(const Entry& entry) const;
  [[nodiscard]] bool is_tried_before(const Entry* a, const Entry* b) const;
  void add_candidate(Entry& entry, std::size_t after);
  [[nodiscard]] double worth(const Entry& entry) const;
  [[nodiscard]] double best_conceivable() const;
  void put_best_combination_first();

  const Rules& rules_;
  ClusterState& state_;
  const Priority& priority_;
  IdleQueue& queue_;
  Misfits misfits_;

  // Of the window that is being filled.
  Level level_ = Level::soft;
  Seconds length_ = 0;
  std::int64_t free_cores_ = 0;
  NodeSet window_;
  std::vector<std::pair<Seconds, NodeId>> gaps_;
  std::vector<Entry*> candidates_;
};

}  // namespace gridwright::maui
