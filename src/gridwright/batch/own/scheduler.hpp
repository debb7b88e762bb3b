#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <gridwright/core/random.hpp>
#include <gridwright/model/job_table.hpp>

// What a batch scheduler or a priority function of one's own implements, and what it sees.
namespace gridwright {

/// All that they know of a job. They never see its true run time.
class BatchJob {
 public:
  BatchJob(const JobTable& table, Row job, std::int32_t width, Seconds length, Time since)
      : row(job), cores(width), estimate(length), queued(since), table_(&table) {}

  Row row;  ///< Tells it from every other job of the run.
  std::int32_t cores;
  Seconds estimate;  ///< Above 0: its limit, or what `workload.estimates` asks for.
  Time queued;
  Time start = unknown<Time>;
  Time expected_end = unknown<Time>;  ///< Put off whenever the job outlasts it.

  [[nodiscard]] std::string_view id() const { return table_->id[row]; }
  [[nodiscard]] std::string_view user() const { return table_->user[row]; }
  [[nodiscard]] std::string_view group() const { return table_->group[row]; }
  [[nodiscard]] std::string_view account() const { return table_->account[row]; }
  [[nodiscard]] std::string_view queue() const { return table_->queue[row]; }
  [[nodiscard]] std::string_view qos() const { return table_->qos[row]; }

 private:
  const JobTable* table_;
};

/// A site during one pass of its scheduler. An illegal decision throws InputError, and changes nothing.
class BatchView {
 public:
  [[nodiscard]] virtual Time now() const = 0;

  /// All the site's cores, and those of them that are up and idle.
  [[nodiscard]] virtual std::int64_t cores() const = 0;
  [[nodiscard]] virtual std::int64_t free_cores() const = 0;

  /// In order of arrival, as they were when the pass began.
  [[nodiscard]] virtual std::span<const BatchJob> waiting() const = 0;

  /// By their expected end, with those that this pass has started.
  [[nodiscard]] virtual std::vector<BatchJob> running() const = 0;

  /// Whether a job is waiting and could start now. On nodes that includes their memory, features and limits.
  [[nodiscard]] virtual bool fits(Row job) = 0;

  /// Starts a job that fits.
  virtual void start(Row job) = 0;

  /// Asks for another pass at a later time, in place of any earlier request.
  virtual void wake_at(Time time) = 0;

  [[nodiscard]] virtual Random& random() = 0;

 protected:
  ~BatchView() = default;
};

/// Decides which jobs start. Each site of each run has one of its own.
class BatchScheduler {
 public:
  virtual ~BatchScheduler() = default;

  /// Called, while any job waits, after each arrival and completion and whenever the machine has changed.
  virtual void schedule(BatchView& view) = 0;

  /// A job has stopped running.
  virtual void finished(const BatchJob& /*job*/, Time /*now*/) {}
};

/// Orders the queue of FCFS, EASY or conservative backfilling: the highest first, and equals in order of arrival.
class PriorityFunction {
 public:
  virtual ~PriorityFunction() = default;

  virtual double priority(const BatchJob& job, Time now) = 0;
};

}  // namespace gridwright
