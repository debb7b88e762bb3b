#pragma once

#include <deque>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/balancing/record.hpp>
#include <gridwright/grid/balancing/setup.hpp>

// A balancer as a machine: it has a queue, and it can fail.
namespace gridwright::balancing {

/// Takes up one task at a time, in order.
class Desk {
 public:
  Desk(Engine& engine, Seconds decision_time, Callback decide);

  /// Calls `decide(tag)` when its turn is over: at once, if decisions take no time and the desk is open.
  void submit(std::uint32_t tag);

  [[nodiscard]] bool is_open() const { return is_open_; }
  void close();
  void open();

 private:
  void next(std::uint64_t /*unused*/);

  Engine& engine_;
  Seconds decision_time_;
  Callback decide_;
  std::deque<std::uint32_t> queue_;
  bool is_open_ = true;
  Seconds time_left_;  ///< Of the first decision once the desk opens.
  Alarm alarm_;
};

/// Closes the central balancer's desk from each failure until the repair, or until the standby has taken over.
class Failover {
 public:
  /// Failures go on while `goes_on()`.
  Failover(Engine& engine, const Setup& setup, const FailureRules::Cycle& cycle, Desk& desk, Record& record,
           std::function<bool()> goes_on);

 private:
  void await_failure(Time from);
  void fail(std::uint64_t /*unused*/);
  void resume(std::uint64_t /*unused*/);

  Engine& engine_;
  const Setup& setup_;
  const FailureRules::Cycle& cycle_;
  Desk& desk_;
  Record& record_;
  std::function<bool()> goes_on_;
  Random random_;
  Time standby_ready_ = Time::dawn();
};

}  // namespace gridwright::balancing
