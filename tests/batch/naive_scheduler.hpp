#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include <gridwright/model/job_table.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// The rules of docs/replay.md, written as plainly as can be: a second at a time, over an array of free cores.
/// Times must be small whole numbers, and every job needs a limit that it keeps.
class NaiveScheduler {
 public:
  NaiveScheduler(const JobTable& jobs, int cores, SchedulerRules rules) : rules_(std::move(rules)) {
    int horizon = 1;
    for (Row row = 0; row < jobs.size(); ++row) {
      jobs_.push_back({static_cast<int>(jobs.submit[row].seconds()), static_cast<int>(jobs.runtime[row]),
                       static_cast<int>(jobs.limit[row]), jobs.cores[row]});
      horizon = std::max(horizon, jobs_.back().submit) + 2 * jobs_.back().limit;
    }
    free_.assign(horizon, cores);
  }

  std::vector<Time> starts() {
    const bool per_event = rules_.passes == Passes::event;
    for (std::size_t next = 0; next < jobs_.size() || !waiting_.empty() || !running_.empty(); ++now_) {
      bool has_news = false;
      for (; next < jobs_.size() && jobs_[next].submit == now_; ++next) {
        waiting_.push_back(&jobs_[next]);
        has_news = true;
        if (per_event && is_conservative()) book_earliest(jobs_[next]);
        if (per_event && !is_conservative() && jobs_[next].cores <= free_[now_]) pass();
      }
      // Jobs that take no time end in the instant that they start, and bring another round.
      do {
        const bool any_ended = end_jobs(per_event);
        if (!per_event && any_ended && is_conservative()) compress();
        if (!per_event && !is_conservative() && (any_ended || has_news)) pass();
        if (is_conservative()) start_booked();
        has_news = false;
      } while (std::ranges::any_of(running_, [this](const Job* job) { return job->start + job->runtime == now_; }));
    }
    std::vector<Time> times;
    times.reserve(jobs_.size());
    for (const Job& job : jobs_) times.emplace_back(job.start);
    return times;
  }

 private:
  struct Job {
    int submit;
    int runtime;
    int limit;
    int cores;
    int start = -1;
    int decided = 0;
  };

  [[nodiscard]] bool is_conservative() const { return rules_.policy == BatchPolicy::conservative; }

  void book(const Job& job, int from, int sign) {
    for (int time = from; time < job.start + job.limit; ++time) free_[time] -= sign * job.cores;
  }

  [[nodiscard]] int earliest(const Job& job) const {
    int start = now_;
    while (*std::min_element(&free_[start], &free_[start + job.limit]) < job.cores) ++start;
    return start;
  }

  void book_earliest(Job& job) {
    const int start = earliest(job);
    if (start != job.start) job.decided = ++decisions_;
    job.start = start;
    book(job, start, 1);
  }

  void start(Job* job) {
    std::erase(waiting_, job);
    running_.push_back(job);
  }

  bool end_jobs(bool per_event) {
    for (bool any_ended = false;; any_ended = true) {
      const auto ending =
          std::ranges::find_if(running_, [this](const Job* job) { return job->start + job->runtime == now_; });
      if (ending == running_.end()) return any_ended;
      book(**ending, now_, -1);
      running_.erase(ending);
      if (per_event) is_conservative() ? compress() : pass();
    }
  }

  [[nodiscard]] std::vector<Job*> in_queue_order() const {
    std::vector<Job*> queue = waiting_;
    std::ranges::stable_sort(queue, std::greater(), [this](const Job* job) {
      return rules_.priority.score(job->cores, job->limit, now_ - job->submit);
    });
    return queue;
  }

  void pass() {
    const bool is_fcfs = rules_.policy == BatchPolicy::fcfs;
    std::vector<Job*> reserved;
    std::vector<Job*> rest;
    for (Job* job : in_queue_order()) {
      const bool is_at_head = rest.empty() && (reserved.empty() || std::ssize(reserved) < rules_.reservation_depth);
      if (is_at_head && earliest(*job) == now_) {
        book_earliest(*job);
        start(job);
      } else if (is_fcfs) {
        return;
      } else if (std::ssize(reserved) < rules_.reservation_depth) {
        book_earliest(*job);
        reserved.push_back(job);
      } else {
        rest.push_back(job);
      }
    }
    if (rules_.backfill_order == BackfillOrder::shortest) std::ranges::stable_sort(rest, {}, &Job::limit);
    for (Job* job : rest) {
      if (earliest(*job) > now_) continue;
      book_earliest(*job);
      start(job);
    }
    for (const Job* job : reserved) book(*job, job->start, -1);
  }

  void compress() {
    for (Job* job : in_queue_order()) {
      if (job->start <= now_) continue;
      book(*job, job->start, -1);
      book_earliest(*job);
    }
  }

  void start_booked() {
    for (Job* job : waiting_) {
      if (job->start < 0) book_earliest(*job);
    }
    std::vector<Job*> due;
    std::ranges::copy_if(waiting_, std::back_inserter(due), [this](const Job* job) { return job->start == now_; });
    std::ranges::sort(due, {}, &Job::decided);
    for (Job* job : due) start(job);
  }

  SchedulerRules rules_;
  std::vector<Job> jobs_;
  std::vector<int> free_;
  std::vector<Job*> waiting_;  ///< In order of arrival.
  std::vector<Job*> running_;  ///< In order of start.
  int now_ = 0;
  int decisions_ = 0;
};

}  // namespace gridwright
