#pragma once

#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/cpu/task_list.hpp>
#include <gridwright/engine/pace.hpp>

namespace gridwright {

/// How more tasks than cores divide them.
enum class CpuSharing : std::uint8_t {
  time,  ///< GridSim's rule: each core serves a whole number of tasks, and the oldest get the emptier cores.
  fair,  ///< Equal shares.
};

/// Equal cores on which every task runs from the moment it arrives. An event costs O(log n).
class SharedCpu {
 public:
  /// `done(tag)` is called when a task is done. The pace may be null, and must outlive this.
  SharedCpu(Engine& engine, CpuSharing sharing, std::int32_t cores, const Pace* pace, Callback done);

  /// `length` is what the task takes with its cores to itself. It advances as fast as the slowest of them.
  TaskId start(Seconds length, std::int32_t cores, std::uint64_t tag);

  /// Takes away a task that is not done, and returns how much of its length is left.
  Seconds stop(TaskId task);

  /// With no cores, tasks stand still.
  void resize(std::int32_t cores);

  [[nodiscard]] std::int32_t cores() const { return cores_; }
  [[nodiscard]] const TaskList& tasks() const { return tasks_; }

 private:
  [[nodiscard]] TaskList::Rates rates() const;
  void catch_up();
  void await_next();
  void finish(std::uint64_t /*unused*/);

  Engine& engine_;
  CpuSharing sharing_;
  std::int32_t cores_;
  const Pace* pace_;
  Callback done_;
  TaskList tasks_;
  Time advanced_to_;
  TaskId next_{};
  Alarm alarm_;
};

}  // namespace gridwright
