#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <gridwright/core/column.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// All that a policy knows of a job. It never sees the true run time.
struct Request {
  Row job;
  std::int32_t cores;
  Seconds estimate;  ///< Above 0.
};

/// A waiting job's priority, in place of the weights of the rules.
using QueueScore = std::function<double(const Request&, Time queued, Time now)>;

/// A policy's own number for a waiting job.
using Ticket = std::uint32_t;

/// A job in a policy's queue, for explanations.
struct Waiting {
  Request request;
  Time booked = unknown<Time>;  ///< Its promised start, under a policy that makes promises.
};

/// Where a job is in a policy's queue.
struct QueuePlace {
  Request request;
  std::size_t ahead;
  std::vector<Waiting> front;  ///< The first jobs of the queue.
};

/// A policy's answer to what it was told.
struct Decisions {
  std::vector<Request> starts;  ///< Jobs to start now, in this order.
  Time wake = Time::never();    ///< When to call `wake`, at the end of that instant. Stands until it is changed.
};

/// Schedules jobs on a pool of cores. A started job books its cores until its start plus its estimate, and they count
/// as free from that instant on, unless the policy was told that the job is overdue.
class PoolPolicy {
 public:
  PoolPolicy() = default;
  PoolPolicy(const PoolPolicy&) = delete;
  PoolPolicy& operator=(const PoolPolicy&) = delete;
  virtual ~PoolPolicy() = default;

  virtual Ticket arrived(Time now, Request request, Decisions& decisions) = 0;

  /// A waiting job has left.
  virtual void withdrawn(Time now, Ticket ticket, Decisions& decisions) = 0;

  virtual void ended(Time now, Row job, std::int32_t cores, Time booked_until, Decisions& decisions) = 0;

  /// A job whose booking ends now goes on. Nothing may be started in answer: other jobs may be overdue too.
  virtual void overdue(Time now, Row job, std::int32_t cores, Time booked_until, Decisions& decisions) = 0;

  /// The pool has grown by `change` cores, or shrunk.
  virtual void resized(Time now, std::int32_t change, Decisions& decisions) = 0;

  virtual void wake(Time now, Decisions& decisions) = 0;

  /// In queue order.
  virtual std::vector<Waiting> waiting(Time now) = 0;

  /// With at least `front` of the queue's jobs, if it has so many. Nothing if the job is not waiting.
  virtual std::optional<QueuePlace> place_of(Time now, Row job, Ticket ticket, std::size_t front);
};

/// FCFS, and EASY backfilling with any number of reservations.
std::unique_ptr<PoolPolicy> make_backfill_policy(const SchedulerRules& rules, std::int32_t cores,
                                                 QueueScore score = {});

/// Every job is promised a start when it arrives, and that start only moves earlier.
std::unique_ptr<PoolPolicy> make_conservative_policy(const SchedulerRules& rules, std::int32_t cores,
                                                     QueueScore score = {});

}  // namespace gridwright
