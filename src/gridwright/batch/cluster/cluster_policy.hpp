#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <gridwright/batch/cluster/cluster_state.hpp>
#include <gridwright/core/datum.hpp>

namespace gridwright {

/// What a cluster's scheduler can do. Only `wake_at` may be called outside `ClusterPolicy::wake`.
class Dispatcher {
 public:
  /// Starts a waiting job on its `placement`. The policy takes it out of its own queue.
  virtual void start(JobId job) = 0;

  /// Stops a running job. The policy is told that it `stopped`, and that it is `queued` if it must start again.
  virtual void preempt(JobId victim, Preemption how) = 0;

  /// Lets suspended jobs go on where their nodes are free.
  virtual void resume_suspended() = 0;

  /// Ends a waiting job as held, for a reason that is a key of `skipped`. The policy takes it out of its own queue.
  virtual void hold(JobId job, std::string_view reason) = 0;

  /// When to call `wake`: at the end of that instant. Replaces any earlier request.
  virtual void wake_at(Time time) = 0;

 protected:
  ~Dispatcher() = default;
};

/// Schedules jobs on nodes. It is told what happens, and acts when it is woken.
class ClusterPolicy {
 public:
  ClusterPolicy() = default;
  ClusterPolicy(const ClusterPolicy&) = delete;
  ClusterPolicy& operator=(const ClusterPolicy&) = delete;
  virtual ~ClusterPolicy() = default;

  /// A job has arrived, or was requeued.
  virtual void queued(JobId job) = 0;

  /// A waiting job was taken away.
  virtual void withdrawn(JobId job) = 0;

  /// A job has begun to use its nodes, or to use them again.
  virtual void running(JobId job) = 0;

  /// A job has ended, or was stopped or suspended. Its nodes are free.
  virtual void stopped(JobId job) = 0;

  /// Nodes have gone or come back, or a job has outlasted its booking, so that plans may no longer hold.
  virtual void disturbed() = 0;

  /// A reservation has begun or ended while jobs wait.
  virtual void nodes_opened() = 0;

  virtual void wake() = 0;

  /// What holds a waiting job back, with its priority.
  virtual Obstacle obstacle(JobId job) = 0;

  /// The policy's own figures for the summary.
  [[nodiscard]] virtual Datum figures() const { return {}; }
};

/// Makes a run's policy. It should set the order of the state's node search.
using PolicyFactory = std::function<std::unique_ptr<ClusterPolicy>(ClusterState&, Dispatcher&)>;

}  // namespace gridwright
