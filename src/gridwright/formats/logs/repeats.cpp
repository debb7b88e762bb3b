#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include <gridwright/formats/logs/repeats.hpp>

namespace gridwright::logs {
namespace {

/// A row whose id is not unique, after the first row with that id.
using Namesake = std::pair<Row, Row>;

/// Whether the ids rise, as they do in most dumps, and so cannot repeat.
bool are_rising(const TextColumn& ids) {
  const auto key = [&](std::size_t row) { return std::pair(ids[row].size(), ids[row]); };
  for (std::size_t row = 1; row < ids.size(); ++row) {
    if (key(row - 1) >= key(row)) return false;
  }
  return true;
}

std::vector<Namesake> find_namesakes(const TextColumn& ids) {
  constexpr Row vacant = UINT32_MAX;
  std::vector<Namesake> namesakes;
  if (are_rising(ids)) return namesakes;
  std::vector<Row> firsts(std::bit_ceil(ids.size() + ids.size() / 2), vacant);
  const std::size_t mask = firsts.size() - 1;
  for (Row row = 0; row < ids.size(); ++row) {
    const std::string_view id = ids[row];
    if (id.empty()) continue;
    std::size_t bucket = std::hash<std::string_view>()(id) & mask;
    while (firsts[bucket] != vacant && ids[firsts[bucket]] != id) bucket = (bucket + 1) & mask;
    if (firsts[bucket] == vacant) {
      firsts[bucket] = row;
    } else {
      namesakes.emplace_back(firsts[bucket], row);
    }
  }
  std::ranges::sort(namesakes);
  return namesakes;
}

class Merger {
 public:
  Merger(JobTable& jobs, Repeats kind, const Zone& zone)
      : jobs_(jobs), kind_(kind), zone_(zone), is_dropped_(jobs.size()) {}

  /// Settles the rows that share an id.
  void settle(std::vector<Row>& rows) {
    // A row from a dump without the column could belong to any cluster or user.
    const auto all_have = [&](const NameColumn& column) {
      return std::ranges::all_of(rows, [&](Row row) { return column.id(row) != 0; });
    };
    const bool by_cluster = all_have(jobs_.cluster);
    const bool by_user = all_have(jobs_.user);
    const auto job_of = [&](Row row) {
      return std::pair(by_cluster ? jobs_.cluster.id(row) : 0, by_user ? jobs_.user.id(row) : 0);
    };
    std::ranges::sort(rows, {}, [&](Row row) {
      return std::tuple(job_of(row), jobs_.submit[row].seconds(), known_or(jobs_.start[row].seconds(), forever),
                        known_or(jobs_.end[row].seconds(), forever), row);
    });
    kept_.clear();
    for (const Row row : rows) {
      if (!kept_.empty() && job_of(kept_.back()) != job_of(row)) finish_job();
      if (kept_.empty() || !is_same_run(kept_.back(), row)) {
        kept_.push_back(row);
      } else {
        const Row repeat = rank(row) > rank(kept_.back()) ? std::exchange(kept_.back(), row) : row;
        keep_suspension(kept_.back(), repeat);
        drop(repeat);
      }
    }
    finish_job();
  }

  /// Returns how many there were.
  std::size_t remove_dropped() {
    if (dropped_ == 0) return 0;
    std::vector<Row> rows;
    rows.reserve(jobs_.size() - dropped_);
    for (Row row = 0; row < jobs_.size(); ++row) {
      if (!is_dropped_[row]) rows.push_back(row);
    }
    jobs_.keep(rows);
    return dropped_;
  }

 private:
  void drop(Row row) {
    is_dropped_[row] = true;
    ++dropped_;
  }

  /// lsb.events and sacct know of it, where an old lsb.acct and jobcomp do not.
  void keep_suspension(Row kept, Row repeat) {
    if (!(jobs_.suspended[repeat] > 0) || jobs_.suspended[kept] > 0 || jobs_.end[kept] != jobs_.end[repeat]) return;
    jobs_.suspended.set(kept, jobs_.suspended[repeat]);
    jobs_.runtime.set(kept, jobs_.runtime[repeat]);
  }

  [[nodiscard]] bool has_started(Row row) const { return is_known(jobs_.start[row]); }
  [[nodiscard]] bool is_going(Row row) const {
    const JobState state = jobs_.state[row];
    return state == JobState::running || state == JobState::suspended || state == JobState::pending;
  }
  [[nodiscard]] bool was_interrupted(Row row) const {
    const JobState state = jobs_.state[row];
    return state == JobState::requeued || state == JobState::preempted || state == JobState::node_failure;
  }

  /// Whether the job's next run may have the same start: after a resize, or a requeue in its first second.
  [[nodiscard]] bool may_share_start(Row row) const {
    return jobs_.state[row] == JobState::resized || (was_interrupted(row) && jobs_.start[row] == jobs_.end[row]);
  }

  /// Tasks of an array may share an id and a start, and so may attempts in a simulation.
  [[nodiscard]] bool are_told_apart(Row a, Row b) const {
    const auto differ = [&](const auto& column) {
      return is_known(column[a]) && is_known(column[b]) && column[a] != column[b];
    };
    const bool hosts_differ = !jobs_.hosts[a].empty() && !jobs_.hosts[b].empty() && jobs_.hosts[a] != jobs_.hosts[b];
    if (differ(jobs_.attempt) || hosts_differ || jobs_.cores_held(a) != jobs_.cores_held(b)) return true;
    return !is_going(a) && !is_going(b) && (differ(jobs_.end) || differ(jobs_.runtime) || differ(jobs_.cpu_seconds));
  }

  [[nodiscard]] bool is_same_run(Row earlier, Row later) const {
    const Time start = jobs_.start[earlier];
    const bool ends_alike = jobs_.end[earlier] == jobs_.end[later];
    // A dump without submission times has the start in their place.
    if (jobs_.submit[earlier] != jobs_.submit[later] && jobs_.submit[later] != start) return false;
    if (kind_ == Repeats::identical) return start == jobs_.start[later] && !are_told_apart(earlier, later);
    if (!has_started(later)) return !has_started(earlier) || jobs_.state[later] == JobState::pending;
    if (start == jobs_.start[later]) return ends_alike || !may_share_start(earlier);
    // Until a run has ended, nothing tells in which of the two autumn hours it began.
    return is_going(earlier) && jobs_.end[earlier] != jobs_.start[later] &&
           zone_.instants(zone_.civil(start.seconds())).later == jobs_.start[later].seconds();
  }

  /// Of two records of a run, the one that knows more ranks higher.
  [[nodiscard]] std::tuple<bool, bool, double, double, std::int32_t, bool, double> rank(Row row) const {
    return {has_started(row),
            !is_going(row),
            known_or(jobs_.end[row].seconds(), 0),
            known_or(jobs_.cpu_seconds[row], -1),
            jobs_.cores_held(row),
            jobs_.cluster.id(row) != 0,
            -jobs_.submit[row].seconds()};
  }

  void finish_job() {
    for (std::size_t i = 1, previous = 0; i < kept_.size() && kind_ == Repeats::evolving; ++i) {
      const Row before = kept_[previous];
      const Row row = kept_[i];
      const bool was_resized = jobs_.state[before] == JobState::resized;
      const bool is_same_submission = jobs_.submit[before] == jobs_.submit[row];
      if ((was_resized || is_same_submission) && jobs_.start[row] < jobs_.end[before]) {
        if (!was_resized && jobs_.end[row] <= jobs_.end[before]) {
          drop(row);
          continue;
        }
        begin_at(row, std::min(jobs_.end[before], jobs_.end[row]), was_resized);
      }
      if (was_interrupted(before) || (is_same_submission && !was_resized && !is_going(before))) {
        jobs_.attempt.set(before, known_or(jobs_.attempt[before], 1));
        jobs_.attempt.set(row, jobs_.attempt[before] + 1);
      }
      previous = i;
    }
    kept_.clear();
  }

  /// Takes away the first part of a run, which another row already has.
  void begin_at(Row row, Time start, bool keeps_cpu_time) {
    const Seconds length = jobs_.end[row] - start;
    const Seconds runtime = std::max(0.0, jobs_.runtime[row] - (start - jobs_.start[row]));
    if (!keeps_cpu_time && jobs_.cpu_seconds[row] > 0 && jobs_.runtime[row] > 0) {
      jobs_.cpu_seconds.set(row, jobs_.cpu_seconds[row] * runtime / jobs_.runtime[row]);
    }
    if (is_known(jobs_.suspended[row])) jobs_.suspended.set(row, length - runtime);
    jobs_.start.set(row, start);
    jobs_.runtime.set(row, runtime);
  }

  JobTable& jobs_;
  Repeats kind_;
  const Zone& zone_;
  std::vector<Row> kept_;
  std::vector<bool> is_dropped_;
  std::size_t dropped_ = 0;
};

}  // namespace

void merge_repeats(Log& log, Repeats kind, const Zone& zone) {
  const std::vector<Namesake> namesakes = find_namesakes(log.jobs.id);
  Merger merger(log.jobs, kind, zone);
  std::vector<Row> rows;
  for (std::size_t i = 0; i < namesakes.size();) {
    rows.assign(1, namesakes[i].first);
    for (; i < namesakes.size() && namesakes[i].first == rows.front(); ++i) rows.push_back(namesakes[i].second);
    merger.settle(rows);
  }
  log.skipped.add("duplicate", merger.remove_dropped());
}

}  // namespace gridwright::logs
