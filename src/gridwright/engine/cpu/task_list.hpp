#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/core/slots.hpp>
#include <gridwright/core/time.hpp>

namespace gridwright {

enum class TaskId : std::uint32_t {};

/// Tasks in order of arrival, each with the time that it has left, of which those in front may advance faster than
/// the rest. A segment tree makes every operation O(log n), however far the boundary between the two moves.
class TaskList {
 public:
  /// The tasks that lie wholly within the first `places` advance at `front`, and the others at `back`.
  struct Rates {
    std::int64_t places;
    double front;
    double back;
  };

  struct Due {
    TaskId task;
    Seconds after;
  };

  /// A task takes a place for each of its cores.
  TaskId push_back(Seconds length, std::int32_t places, std::uint64_t tag);

  /// Returns the time that it had left.
  Seconds remove(TaskId task);

  void advance(const Rates& rates, Seconds time);

  /// The task that is done first at these rates. The list must not be empty.
  [[nodiscard]] Due next_due(const Rates& rates) const;

  [[nodiscard]] std::int64_t places() const { return nodes_.empty() ? 0 : nodes_[1].places; }
  [[nodiscard]] std::uint64_t tag(TaskId task) const { return tasks_[static_cast<std::uint32_t>(task)].tag; }

  /// The tags of the tasks that reach beyond the first `places`. O(n).
  [[nodiscard]] std::vector<std::uint64_t> tags_beyond(std::int64_t places) const;

 private:
  struct Node {
    Seconds least = forever;  ///< Below this node, with its own shift and without those above it.
    Seconds shift = 0;        ///< Applies to every task below.
    std::int64_t places = 0;
  };

  struct Task {
    std::uint64_t tag;
    std::size_t leaf;
  };

  [[nodiscard]] std::size_t first_leaf() const { return nodes_.size() / 2; }
  [[nodiscard]] Seconds shift_above(std::size_t node) const;
  void shift(std::size_t node, Seconds by);
  void combine(std::size_t node);
  void combine_above(std::size_t node);
  void compact();

  std::vector<Node> nodes_;             ///< The root is 1.
  std::vector<std::uint32_t> task_at_;  ///< For each leaf that has been used.
  Slots<Task> tasks_;
};

}  // namespace gridwright
