#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/model/placement.hpp>
#include <gridwright/search/deadline.hpp>

namespace gridwright {

using TaskOrder = std::vector<std::int32_t>;

/// Backward is the same workflow with time, and so every edge, reversed.
enum class Direction : std::uint8_t { forward, backward };

/// In an assignment: whichever processor would finish the task first.
inline constexpr std::int32_t any_processor = -1;

/// A workflow as the methods see it.
class TaskGraph {
 public:
  struct Dependency {
    std::int32_t task = 0;
    double volume = 0;
  };

  /// Throws InputError if a task can run nowhere. The workflow must outlive this.
  explicit TaskGraph(const Workflow& workflow);

  [[nodiscard]] const Workflow& workflow() const { return workflow_; }
  [[nodiscard]] std::size_t size() const { return parents_.size(); }
  [[nodiscard]] std::size_t processors() const { return workflow_.execution.columns(); }
  [[nodiscard]] const TaskOrder& topological() const { return topological_; }

  /// The tasks that one waits for.
  [[nodiscard]] const std::vector<Dependency>& before(std::size_t task,
                                                      Direction direction = Direction::forward) const {
    return (direction == Direction::forward ? parents_ : children_)[task];
  }
  [[nodiscard]] const std::vector<Dependency>& after(std::size_t task) const { return children_[task]; }

  /// Over the processors that a task may use, and over all pairs of processors.
  [[nodiscard]] double mean_time(std::size_t task) const { return mean_times_[task]; }
  [[nodiscard]] double mean_transfer(double volume) const { return mean_latency_ + volume * mean_slowness_; }

  /// The longest path of mean times up to each task's end. Backward, this is HEFT's upward rank.
  [[nodiscard]] std::vector<double> longest_paths(Direction direction) const;

  /// Always the ready task of the highest priority, and of those the first.
  [[nodiscard]] TaskOrder order_by(const std::vector<double>& priority, Direction direction = Direction::forward) const;

  /// Puts each task in turn into the earliest idle time of its processor that is long enough. After the deadline it no
  /// longer looks for gaps.
  [[nodiscard]] Placement insert(const TaskOrder& order, Assignment on, const Deadline& deadline,
                                 Direction direction = Direction::forward) const;

  /// The tasks as they ran; or the last to end first, for a pass in the other `direction`.
  [[nodiscard]] TaskOrder order_of(const Placement& schedule, Direction direction = Direction::forward,
                                   bool is_reversed = false) const;

 private:
  const Workflow& workflow_;
  std::vector<std::vector<Dependency>> parents_;
  std::vector<std::vector<Dependency>> children_;
  TaskOrder topological_;
  std::vector<double> mean_times_;
  double mean_latency_ = 0;
  double mean_slowness_ = 0;
  double shortest_time_ = impossible;
};

}  // namespace gridwright
