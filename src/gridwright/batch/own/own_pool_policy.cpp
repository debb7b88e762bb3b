#include <algorithm>

#include <fmt/core.h>

#include <gridwright/batch/own/own_queue.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

class OwnPoolPolicy final : public PoolPolicy, OwnQueue {
 public:
  OwnPoolPolicy(const OwnRules& rules, Passes passes, std::int32_t cores, const JobTable& jobs)
      : OwnQueue(rules), jobs_(jobs), passes_(passes), cores_(cores), unheld_(cores) {}

  Ticket arrived(Time now, Request request, Decisions& decisions) override {
    add_waiting({jobs_, request.job, request.cores, request.estimate, now});
    advance(now);
    if (request.cores <= free_cores()) {
      react(now, decisions);
    } else {
      decisions.wake = now;
    }
    return request.job;
  }

  void withdrawn(Time now, Ticket ticket, Decisions& decisions) override {
    remove_waiting(ticket);
    react(now, decisions);
  }

  void ended(Time now, Row job, std::int32_t cores, Time /*booked_until*/, Decisions& decisions) override {
    unheld_ += cores;
    finish(job, now);
    react(now, decisions);
  }

  void overdue(Time now, Row job, std::int32_t /*cores*/, Time booked_until, Decisions& decisions) override {
    BatchJob run = remove_running(job);
    run.expected_end = booked_until;
    add_running(run);
    decisions.wake = now;
  }

  void resized(Time now, std::int32_t change, Decisions& decisions) override {
    unheld_ += change;
    react(now, decisions);
  }

  void wake(Time now, Decisions& decisions) override {
    decisions_ = &decisions;
    advance(now);
    decisions.wake = pass(now);
  }

  std::vector<Waiting> waiting(Time /*now*/) override {
    std::vector<Waiting> all;
    for (const BatchJob& job : OwnQueue::waiting()) all.push_back({{job.row, job.cores, job.estimate}});
    return all;
  }

 private:
  using OwnQueue::waiting;

  void advance(Time now) {
    ending_ = 0;
    released_ = 0;
    while (ending_ < std::ssize(running_) && running_[ending_].expected_end <= now)
      released_ += running_[ending_++].cores;
  }

  void react(Time now, Decisions& decisions) {
    if (passes_ == Passes::event) return wake(now, decisions);
    decisions.wake = now;
  }

  [[nodiscard]] std::int64_t cores() const override { return cores_; }
  [[nodiscard]] std::int64_t free_cores() const override { return std::max<std::int64_t>(unheld_ + released_, 0); }
  [[nodiscard]] std::vector<BatchJob> running() const override { return {running_.begin() + ending_, running_.end()}; }

  bool has_room_for(const BatchJob& job) override { return job.cores <= free_cores(); }

  std::string why_no_room_for(const BatchJob& job) override {
    return fmt::format("it needs {} and the site has {} free", format_count(job.cores, "core"), free_cores());
  }

  void launch(const BatchJob& job) override {
    BatchJob run = job;
    run.start = now();
    run.expected_end = now() + job.estimate;
    add_running(run);
    unheld_ -= job.cores;
    decisions_->starts.push_back({job.row, job.cores, job.estimate});
  }

  const JobTable& jobs_;
  Passes passes_;
  std::int64_t cores_;
  std::int64_t unheld_;  ///< Below 0 while a pool that has shrunk drains.

  // During a pass. The first running jobs may be about to end at this very instant, and count as gone.
  Decisions* decisions_ = nullptr;
  std::ptrdiff_t ending_ = 0;
  std::int64_t released_ = 0;
};

}  // namespace

std::unique_ptr<PoolPolicy> make_own_pool_policy(const OwnRules& rules, Passes passes, std::int32_t cores,
                                                 const JobTable& jobs) {
  return std::make_unique<OwnPoolPolicy>(rules, passes, cores, jobs);
}

}  // namespace gridwright
