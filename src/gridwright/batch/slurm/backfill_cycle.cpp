#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/batch/slurm/backfill_cycle.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::slurm {

using Next = Queue::Next;

BackfillCycle::BackfillCycle(const Rules& rules, ClusterState& state, const Priority& priority, Queue& queue,
                             Releases& releases, Shapes& shapes)
    : rules_(rules.backfill),
      state_(state),
      priority_(priority),
      queue_(queue),
      releases_(releases),
      plan_(rules, state),
      misfits_(state, shapes) {}

void BackfillCycle::begin() {
  ++cycle_;
  ++revision_;
  plan_.clear();
  misfits_.clear();
}

bool BackfillCycle::any_could_start() {
  begin();
  bool is_found = false;
  queue_.visit_in_order([&](const QueueEntry& entry) {
    const ClusterJob& job = state_.jobs[entry.id];
    if (state_.limit_on(entry.id, Level::hard) != nullptr) return Next::skip_line;
    if (job.demand.cores > state_.availability.free_cores() && !queue_.is_preemptor(job)) return Next::skip_line;
    if ((is_found = fits(entry))) return Next::stop;
    // With no plan, only a reservation can shut out one job and not a shorter one.
    return state_.closures.empty() ? Next::skip_line : Next::go_on;
  });
  return is_found;
}

bool BackfillCycle::reaches(JobId id) {
  choose_jobs();
  return contains(tested_, id, &QueueEntry::id);
}

void BackfillCycle::choose_jobs() {
  tested_.clear();
  for (auto* counts : {&by_user_, &by_partition_, &by_association_, &by_user_and_partition_}) counts->clear();
  queue_.visit_in_order([this](QueueEntry& entry) {
    if (std::ssize(tested_) == rules_.depth) return Next::stop;
    if (!is_within_depths(entry)) return Next::skip_line;
    tested_.push_back(&entry);
    return Next::go_on;
  });
}

/// Counts the job, unless a depth or a limit stops it.
bool BackfillCycle::is_within_depths(const QueueEntry& entry) {
  const Standing& standing = priority_.standing(entry);
  std::array<std::int32_t*, 4> counts{};
  std::size_t used = 0;
  const auto has_room = [&](std::vector<std::int32_t>& tally, std::size_t index, std::int32_t depth) {
    if (depth == 0) return true;
    if (index >= tally.size()) tally.resize(index + 1);
    counts[used++] = &tally[index];
    return tally[index] < depth;
  };
  const std::size_t partitions = state_.cluster.partitions.size() + 1;
  if (!has_room(by_user_, standing.user, rules_.user_depth) ||
      !has_room(by_partition_, entry.partition, rules_.partition_depth) ||
      !has_room(by_association_, standing.association, rules_.association_depth) ||
      !has_room(by_user_and_partition_, standing.user * partitions + entry.partition, rules_.user_partition_depth) ||
      (standing.has_running_limits && state_.limit_on(entry.id, Level::hard) != nullptr))
    return false;
  for (std::size_t i = 0; i < used; ++i) ++*counts[i];
  return true;
}

Twins& BackfillCycle::twins_of(const QueueEntry& entry) const {
  Twins& twins = *entry.twins;
  if (twins.cycle != cycle_) {
    twins.cycle = cycle_;
    twins.may_fit = true;
    twins.not_before = state_.now();
  }
  return twins;
}

/// Whether there are free nodes for the job beside the plan so far.
bool BackfillCycle::has_nodes(const QueueEntry& entry) {
  const ClusterJob& job = state_.jobs[entry.id];
  if (job.demand.cores > state_.availability.free_cores() || misfits_.contains(entry.id)) return false;
  const Time now = state_.now();
  const NodeSet& open = plan_.open_until(now + job.estimate);
  const auto is_open = [&](const Share& share) { return share.tasks == 0 || open.contains(share.node); };
  Placement& witness = entry.twins->witness;
  if (!witness.empty() && std::ranges::all_of(witness, is_open) &&
      state_.search.is_free(job, witness, now, job.estimate))
    return true;
  if ((job.demand.nodes == 1 || std::cmp_less_equal(job.demand.nodes, open.count())) &&
      state_.search.place_anyhow(job, now, witness, open))
    return true;
  misfits_.add(entry.id, plan_.last_fence_before(now + job.estimate));
  return false;
}

/// Whether the job could start now beside the plan so far, limits aside.
bool BackfillCycle::fits(const QueueEntry& entry) {
  Twins& twins = twins_of(entry);
  if (!twins.may_fit || twins.fitted_at == revision_) return twins.may_fit;
  twins.fitted_at = revision_;
  if (has_nodes(entry)) return true;
  twins.witness.clear();
  const ClusterJob& job = state_.jobs[entry.id];
  if (!queue_.is_preemptor(job)) return twins.may_fit = false;
  // Whether it can preempt depends on its limits, which its twins may not have.
  if (state_.limit_on(entry.id, Level::hard) != nullptr) {
    twins.fitted_at = 0;
    return false;
  }
  return twins.may_fit =
             !queue_.victims_for(entry.id).empty() && plan_.leaves_alone(job.placement, state_.now() + job.estimate);
}

bool BackfillCycle::try_to_start(QueueEntry& entry) {
  if (!fits(entry)) return false;
  const ClusterJob& job = state_.jobs[entry.id];
  const Time end = state_.now() + job.estimate;
  std::vector<JobId> victims;
  if (!state_.place_now(entry.id, Level::hard, &plan_.open_until(end))) {
    victims = queue_.victims_for(entry.id);
    if (victims.empty() || !plan_.leaves_alone(job.placement, end)) return false;
  }
  queue_.start(entry, victims);
  if (!victims.empty()) {
    plan_.nodes_were_freed();
    misfits_.clear();
  }
  ++revision_;
  return true;
}

/// Whether the same jobs hope to start behind the same others, as when all new jobs went to the back of the queue.
bool BackfillCycle::repeats_last_cycle() {
  question_ = hopefuls_;
  for (std::size_t position = 0; position <= hopefuls_.back(); ++position)
    question_.push_back(tested_[position]->arrival);
  question_.swap(last_question_);
  return question_ == last_question_;
}

std::size_t BackfillCycle::run() {
  begin();
  choose_jobs();
  hopefuls_.clear();
  blocked_.clear();
  for (std::size_t position = 0; position < tested_.size(); ++position) {
    if (fits(*tested_[position])) hopefuls_.push_back(position);
  }
  if (hopefuls_.empty() || repeats_last_cycle()) return 0;
  by_length_.clear();
  for (const std::size_t position : hopefuls_)
    by_length_.push_back({state_.jobs[tested_[position]->id].estimate, position});
  std::ranges::sort(by_length_, {}, &Hopeful::length);

  std::size_t starts = 0;
  for (std::size_t position = 0; rules_.most_starts == 0 || std::cmp_less(starts, rules_.most_starts); ++position) {
    const auto is_out = [&](std::size_t hopeful) { return hopeful < position || !fits(*tested_[hopeful]); };
    while (!hopefuls_.empty() && is_out(hopefuls_.back())) hopefuls_.pop_back();
    while (!hopefuls_.empty() && !by_length_.empty() && is_out(by_length_.back().position)) by_length_.pop_back();
    if (hopefuls_.empty() || by_length_.empty()) return starts;
    QueueEntry& entry = *tested_[position];
    if (starts > 0 && state_.limit_on(entry.id, Level::hard) != nullptr) continue;
    const Time horizon = state_.now() + by_length_.back().length + rules_.resolution;
    if (try_to_start(entry)) {
      ++starts;
    } else if (queue_.may_reserve(entry) && !priority_.standing(entry).qos->never_reserves) {
      blocked_.push_back({&entry, Time::dawn()});
      clear_the_way(blocked_.size(), horizon);
    }
  }
  return starts;
}

/// Plans each job ahead of `index` that can start before `until`. The others come later, so their order is no matter.
void BackfillCycle::clear_the_way(std::size_t index, Time until) {
  std::size_t first = index;
  while (first > 0 && blocked_[first - 1].clear_until < until) --first;
  for (; first < index; ++first) {
    if (blocked_[first].entry != nullptr) plan_before(first, until);
    blocked_[first].clear_until = until;
  }
}

void BackfillCycle::plan_before(std::size_t index, Time before) {
  // Rounding up spares most passes over the jobs ahead.
  const Seconds step = rules_.window / 16;
  const QueueEntry& entry = *blocked_[index].entry;
  for (Time start = earliest(entry, before); start < Time::never(); start = earliest(entry, before)) {
    const Time end = plan_.latest_start(start) + state_.jobs[entry.id].estimate + rules_.resolution;
    const Time until = state_.now() + std::min(std::ceil((end - state_.now()) / step) * step, rules_.window);
    if (index == 0 || blocked_[index - 1].clear_until >= until) {
      blocked_[index].entry = nullptr;
      return reserve(entry, start);
    }
    clear_the_way(index, until);
  }
}

Time BackfillCycle::earliest(const QueueEntry& entry, Time before) {
  Twins& twins = twins_of(entry);
  before = std::min(before, state_.now() + rules_.window);
  if (twins.not_before >= before) return Time::never();
  const ClusterJob& job = state_.jobs[entry.id];
  if (!twins.need.openings) twins.need = releases_.need_of(job);
  releases_.refresh(*twins.need.openings);
  const Time start = plan_.earliest(job, twins.need, twins.not_before, before);
  twins.not_before = std::min(start, before);
  return start;
}

void BackfillCycle::reserve(const QueueEntry& entry, Time start) {
  // A job that has nodes now and did not start lacks a licence, which is not planned for.
  if (start == state_.now()) return;
  if (plan_.reserve(state_.jobs[entry.id], entry.twins->need, start)) ++revision_;
}

}  // namespace gridwright::slurm
