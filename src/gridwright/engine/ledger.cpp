#include <algorithm>
#include <utility>

#include <gridwright/engine/ledger.hpp>

namespace gridwright {
namespace {

/// Empties a cell without making its column exist.
template <class T>
T take(Column<T>& column, Row row) {
  const T value = column[row];
  if (row < column.size()) column.set(row, unknown<T>);
  return value;
}

template <class T>
void restore(Column<T>& column, Row row, T value) {
  if (is_known(value) || row < column.size()) column.set(row, value);
}

void restore(NameColumn& column, Row row, NameId id) {
  if (id != 0 || row < column.size()) column.set_id(row, id);
}

/// A run that was cut short has the run time, and the share of CPU time, that it really had.
void record_short_runs(JobTable& result) {
  for (Row row = 0; row < result.size(); ++row) {
    if (result.state[row] == JobState::completed || !is_known(result.end[row] - result.start[row])) continue;
    const Seconds ran = result.end[row] - result.start[row] - known_or(result.suspended[row], 0);
    const Seconds needed = result.runtime[row];
    if (needed > 0 && is_known(result.cpu_seconds[row]))
      result.cpu_seconds.set(row, result.cpu_seconds[row] * ran / needed);
    if (is_known(needed)) result.runtime.set(row, std::max(ran, 0.0));
  }
}

}  // namespace

Ledger::Ledger(JobTable workload) : jobs_(std::move(workload)) { cover_new_jobs(); }

Row Ledger::add(JobTable more) {
  const auto first = static_cast<Row>(jobs_.size());
  jobs_.append(std::move(more));
  cover_new_jobs();
  return first;
}

void Ledger::cover_new_jobs() {
  const auto covered = [this](auto& column) {
    column.resize(jobs_.size());
    return column.edit();
  };
  starts_ = covered(outcome_.start);
  ends_ = covered(outcome_.end);
  states_ = covered(outcome_.state);
  handles_ = covered(handle_column_);
}

void Ledger::refused(Row job, Time now, JobState state, std::string_view reason) {
  outcome_.reason.set(job, reason);
  ended(job, now, state);
}

void Ledger::requeued(Row job, Time now, std::string_view reason) {
  for (const auto& listener : requeue_listeners_) listener(job);
  set_used(job, unknown<double>);
  lost_runs_.push_back({job, std::exchange(starts_[job], unknown<Time>), now, outcome_.reason.intern(reason),
                        outcome_.site.id(job), hosts_.id(job), take(outcome_.allocated_cores, job),
                        take(outcome_.suspended, job), take(outcome_.cost, job)});
  hosts_.set(job, {});
  states_[job] = JobState::pending;
}

JobTable Ledger::close() && {
  JobTable result = std::move(jobs_);
  result.logged_start = std::move(result.start);
  result.logged_end = std::move(result.end);
  result.start = std::move(outcome_.start);
  result.end = std::move(outcome_.end);
  result.state = std::move(outcome_.state);
  result.reason = std::move(outcome_.reason);
  result.allocated_cores = std::move(outcome_.allocated_cores);
  result.suspended = std::move(outcome_.suspended);
  result.cost = std::move(outcome_.cost);
  if (!outcome_.site.empty()) result.site = std::move(outcome_.site);
  if (!lost_runs_.empty()) insert_lost_runs(result);

  result.hosts = {};
  for (Row row = 0; row < hosts_.size(); ++row) result.hosts.set(row, hosts_[row]);
  record_short_runs(result);
  return result;
}

void Ledger::insert_lost_runs(JobTable& result) {
  std::ranges::stable_sort(lost_runs_, {}, &LostRun::job);
  std::vector<Row> sources;
  auto lost = lost_runs_.begin();
  for (Row job = 0; job < result.size(); ++job) {
    for (; lost != lost_runs_.end() && lost->job == job; ++lost) sources.push_back(job);
    sources.push_back(job);
  }
  result.keep(sources);
  hosts_ = hosts_.select(sources);

  lost = lost_runs_.begin();
  for (Row row = 0; row < sources.size(); ++row) {
    const bool is_retry = row > 0 && sources[row - 1] == sources[row];
    result.attempt.set(row, is_retry ? result.attempt[row - 1] + 1 : known_or(result.attempt[row], 1));
    if (row + 1 == sources.size() || sources[row + 1] != sources[row]) continue;
    result.start.set(row, lost->start);
    result.end.set(row, lost->end);
    result.state.set(row, JobState::requeued);
    restore(result.reason, row, lost->reason);
    if (lost->site != 0) restore(result.site, row, lost->site);
    restore(hosts_, row, lost->hosts);
    restore(result.allocated_cores, row, lost->allocated_cores);
    restore(result.suspended, row, lost->suspended);
    restore(result.cost, row, lost->cost);
    ++lost;
  }
}

}  // namespace gridwright
