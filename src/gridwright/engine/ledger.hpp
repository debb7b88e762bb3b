#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// The jobs of one run, and what has happened to them. The workload's own columns are shared, never changed.
class Ledger {
 public:
  explicit Ledger(JobTable workload);

  /// What the jobs ask for.
  [[nodiscard]] const JobTable& jobs() const { return jobs_; }

  /// Creates jobs during the run, and returns the row of the first.
  Row add(JobTable more);

  /// `unstated` until the job is submitted.
  [[nodiscard]] JobState state(Row job) const { return states_[job]; }
  [[nodiscard]] Time start(Row job) const { return starts_[job]; }
  [[nodiscard]] Time end(Row job) const { return ends_[job]; }

  [[nodiscard]] bool is_over(Row job) const { return states_[job] >= JobState::completed; }

  /// How much of a job is still to do: 1, unless an earlier run's progress was kept.
  [[nodiscard]] double share_left(Row job) const { return known_or(shares_left_[job], 1); }
  void set_share_left(Row job, double share) { shares_left_.set(job, share); }

  /// The job has only now become free to start, so its wait counts from here.
  void set_eligible(Row job, Time now) { jobs_.eligible.set(job, now); }

  /// A number for the site that has the job to find it by.
  [[nodiscard]] std::uint32_t& handle(Row job) { return handles_[job]; }

  /// For the states that do not start or end a run: pending, suspended, and running again.
  void set_state(Row job, JobState state) { states_[job] = state; }

  void started(Row job, Time now) {
    starts_[job] = now;
    states_[job] = JobState::running;
  }

  /// The job is over. Listeners may call back into the site, so its own books must be in order by then.
  void ended(Row job, Time now, JobState state) {
    if (is_known(starts_[job])) ends_[job] = now;
    states_[job] = state;
    for (const auto& listener : listeners_) listener(job);
  }

  /// The job is over without having run. `state` is `rejected` or `held`; `reason` is a snake_case key of `skipped`.
  void refused(Row job, Time now, JobState state, std::string_view reason);

  /// The job's run is lost, and becomes a row of its own in the results, in state `requeued`. The job is pending again.
  void requeued(Row job, Time now, std::string_view reason);

  /// Further facts for the results, about the job's current run.
  void set_site(Row job, std::string_view site) { reserved(outcome_.site).set(job, site); }
  void set_hosts(Row job, std::string_view hosts) { hosts_.set(job, hosts); }
  void set_allocated_cores(Row job, std::int32_t cores) { outcome_.allocated_cores.set(job, cores); }
  void add_suspended(Row job, Seconds time) {
    reserved(outcome_.suspended).set(job, known_or(outcome_.suspended[job], 0) + time);
  }
  void add_cost(Row job, double cost) { reserved(outcome_.cost).set(job, known_or(outcome_.cost[job], 0) + cost); }

  /// How long each core really computed, at its rated speed, for the run that has just left its site. Only shared
  /// sites say.
  void set_used(Row job, Seconds time) { last_used_ = {job, time}; }
  [[nodiscard]] Seconds used(Row job) const { return last_used_.first == job ? last_used_.second : unknown<double>; }
  [[nodiscard]] Seconds suspended(Row job) const { return known_or(outcome_.suspended[job], 0); }

  /// Calls `listener(job)` whenever a run is about to be lost, while its facts still stand.
  void on_requeue(std::function<void(Row)> listener) { requeue_listeners_.push_back(std::move(listener)); }

  /// Calls `listener(job)` whenever a job is over.
  void on_end(std::function<void(Row)> listener) { listeners_.push_back(std::move(listener)); }

  /// The result: a row per run in the workload's order, with what the log said as `logged_start` and `logged_end`.
  [[nodiscard]] JobTable close() &&;

 private:
  struct LostRun {
    Row job;
    Time start;
    Time end;
    NameId reason;
    NameId site;
    NameId hosts;
    std::int32_t allocated_cores;
    Seconds suspended;
    double cost;
  };

  /// A column that grew by doubling would touch several times its memory.
  template <class AnyColumn>
  AnyColumn& reserved(AnyColumn& column) {
    if (column.empty()) column.reserve(jobs_.size());
    return column;
  }

  void cover_new_jobs();
  void insert_lost_runs(JobTable& result);

  JobTable jobs_;
  JobTable outcome_;
  NameColumn hosts_;
  Column<double> shares_left_;
  std::pair<Row, Seconds> last_used_{0, unknown<double>};
  Column<std::uint32_t> handle_column_;
  std::span<Time> starts_;
  std::span<Time> ends_;
  std::span<JobState> states_;
  std::span<std::uint32_t> handles_;

  std::vector<LostRun> lost_runs_;
  std::vector<std::function<void(Row)>> listeners_;
  std::vector<std::function<void(Row)>> requeue_listeners_;
};

}  // namespace gridwright
