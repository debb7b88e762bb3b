#include <algorithm>
#include <utility>

#include <gridwright/batch/slurm/queue.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::slurm {
namespace {

constexpr auto by_rank = [](const QueueEntry& a, const QueueEntry& b) { return outranks(a, b); };
constexpr std::size_t least_ranked = 4;  ///< Of each line.

}  // namespace

Queue::Queue(const Rules& rules, ClusterState& state, Dispatcher& dispatcher, Priority& priority, Shapes& shapes)
    : rules_(rules),
      state_(state),
      dispatcher_(dispatcher),
      priority_(priority),
      shapes_(shapes),
      by_partition_(state.cluster.partitions.size() + 1) {
  for (const PartitionRules& partition : rules.partitions) lowest_tier_ = std::min(lowest_tier_, partition.tier);
}

Twins& Queue::twins_of(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  const ShapeId shape = shapes_.of(id);
  const bool is_unique = shape == shapeless || !job.demand.licenses.empty();
  const Twins::Key key{shape, job.estimate, rules_.preempt_by == PreemptBy::qos ? job.identity->index : 0,
                       is_unique ? job.arrival + 1 : 0};
  return twins_.try_emplace(key, Twins{key}).first->second;
}

Line& Queue::line_of(const QueueEntry& entry) {
  const ClusterJob& job = state_.jobs[entry.id];
  const ShapeId shape = shapes_.of(entry.id);
  const bool length_matters =
      std::ranges::any_of(job.identity->throttles, [](const Throttle& throttle) { return throttle.rule->falls(); });
  const auto find = [&](bool is_alone) -> Line& {
    const Line::Key key{entry.identity, shape, entry.fixed_points, length_matters ? job.wall_time() : 0,
                        is_alone ? entry.arrival + 1 : 0};
    return lines_.try_emplace(key, Line{key}).first->second;
  };
  Line& line = find(shape == shapeless || rules_.priority.age < 0);
  // A requeued job is young, but wins ties.
  return entry.arrival >= line.arrival && entry.since >= line.since ? line : find(true);
}

void Queue::add(JobId id) {
  QueueEntry& entry = arrivals_.emplace_back(priority_.admit(id));
  entry.twins = &twins_of(id);
  ++entry.twins->jobs;
  ++waiting_;
  ++by_partition_[entry.partition];
}

void Queue::withdraw(JobId id) {
  visit_in_order([&](QueueEntry& entry) {
    if (entry.id != id) return Next::go_on;
    remove(entry);
    return Next::stop;
  });
}

void Queue::remove(QueueEntry& entry) {
  if (--entry.twins->jobs == 0) twins_.erase(Twins::Key(entry.twins->key));
  entry.twins = nullptr;
  Line& line = *entry.line;
  if (line.last_ranked == entry.id) line.last_ranked.reset();
  if (--line.ranked == 0 && line.hidden.empty()) lines_.erase(Line::Key(line.key));
  --waiting_;
  --by_partition_[entry.partition];
  gaps_until_ = std::max<std::size_t>(gaps_until_, &entry - entries_.data() + 1);
}

/// Takes in arrivals and the latest priorities, and drops the jobs that have left.
void Queue::rank() {
  const auto at = [this](std::size_t position) { return entries_.begin() + static_cast<std::ptrdiff_t>(position); };
  if (gaps_until_ > 0) {
    const auto has_left = [](const QueueEntry& entry) { return entry.twins == nullptr; };
    const auto kept =
        std::remove_if(std::reverse_iterator(at(gaps_until_)), std::reverse_iterator(at(head_)), has_left);
    head_ = kept.base() - entries_.begin();
    gaps_until_ = 0;
    if (2 * head_ > entries_.size()) entries_.erase(entries_.begin(), at(std::exchange(head_, 0)));
  }
  const bool is_stale = priority_.drifts() && ranked_at_ != priority_.last_calculation();
  if (is_stale) hide_unwanted();
  // No entry may move when more are ranked during a visit.
  if (entries_.capacity() < head_ + waiting_) entries_.reserve(2 * (head_ + waiting_));

  const std::size_t known = entries_.size();
  for (QueueEntry& entry : arrivals_) {
    Line& line = *(entry.line = &line_of(entry));
    line.arrival = entry.arrival;
    line.since = entry.since;
    const bool is_far_back = !line.hidden.empty() || (line.ranked >= least_ranked && line.last_ranked);
    is_far_back ? line.hidden.push_back(entry) : append(entry);
  }
  arrivals_.clear();
  if (!is_stale) {
    std::sort(at(known), entries_.end(), by_rank);
    return merge_from(known);
  }
  ranked_at_ = priority_.last_calculation();
  const std::span<QueueEntry> all(at(head_), entries_.end());
  for (QueueEntry& entry : all) priority_.update(entry);
  if (!std::ranges::is_sorted(all, by_rank)) std::ranges::stable_sort(all, by_rank);
}

void Queue::append(const QueueEntry& entry) {
  entries_.push_back(entry);
  ++entry.line->ranked;
  entry.line->last_ranked = entry.id;
}

void Queue::merge_from(std::size_t position) {
  const std::span<QueueEntry> all = std::span(entries_).subspan(head_);
  const auto first_new = all.begin() + static_cast<std::ptrdiff_t>(position - head_);
  if (first_new == all.end()) return;
  std::inplace_merge(std::upper_bound(all.begin(), first_new, *first_new, by_rank), first_new, all.end(), by_rank);
}

void Queue::rank_more_of(Line& line) {
  const std::size_t known = entries_.size();
  for (std::size_t more = std::max(line.ranked, least_ranked); more > 0 && !line.hidden.empty(); --more) {
    priority_.update(line.hidden.front());
    append(line.hidden.front());
    line.hidden.pop_front();
  }
  merge_from(known);
}

/// Once far more jobs are ranked than are looked at, cuts each line back to its first few.
void Queue::hide_unwanted() {
  if (entries_.size() - head_ <= 3 * std::exchange(most_wanted_, 0) + 2 * left_unhidden_) return;
  std::size_t kept = entries_.size();
  for (std::size_t position = kept; position-- > head_;) {
    const QueueEntry& entry = entries_[position];
    Line& line = *entry.line;
    if (line.ranked > least_ranked) {
      line.hidden.push_front(entry);
      line.last_ranked.reset();
      --line.ranked;
    } else {
      if (!line.last_ranked) line.last_ranked = entry.id;
      entries_[--kept] = entry;
    }
  }
  head_ = kept;
  left_unhidden_ = entries_.size() - head_;
}

bool Queue::may_reserve(const QueueEntry& entry) const {
  return state_.now() - entry.since >= rules_.backfill.least_age && entry.priority >= rules_.backfill.least_priority;
}

std::optional<Preemption> Queue::preemption_of(const ClusterJob& victim) const {
  const Standing& standing = priority_.standing(victim);
  if (rules_.preempt_by == PreemptBy::qos) return standing.qos->preemption;
  return standing.partition < rules_.partitions.size() ? rules_.partitions[standing.partition].preemption
                                                       : std::nullopt;
}

bool Queue::may_preempt(const ClusterJob& job, const ClusterJob& victim) const {
  const Standing& own = priority_.standing(job);
  const Standing& other = priority_.standing(victim);
  const bool is_above = rules_.preempt_by == PreemptBy::tier
                            ? own.tier > other.tier
                            : own.preemptors_above < other.preemptors_above &&
                                  contains(job.identity->qos->preempts, victim.identity->names[Credential::qos]);
  const std::optional<Preemption> how = is_above ? preemption_of(victim) : std::nullopt;
  return how && (how == Preemption::suspend ||
                 state_.now() - victim.start >= other.qos->exempt_time.value_or(rules_.exempt_time));
}

bool Queue::is_preemptor(const ClusterJob& job) const {
  const Qos* qos = job.identity->qos;
  return rules_.preempt_by == PreemptBy::tier
             ? priority_.standing(job).tier > lowest_tier_
             : rules_.preempt_by == PreemptBy::qos && qos != nullptr && !qos->preempts.empty();
}

std::vector<JobId> Queue::victims_for(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  if (!is_preemptor(job)) return {};
  const auto rank_of = [this](JobId other) {
    const ClusterJob& victim = state_.jobs[other];
    const double rank =
        rules_.preempt_by == PreemptBy::qos ? victim.identity->qos->priority : priority_.standing(victim).tier;
    return std::pair(rules_.preempts_youngest_first ? -victim.start.seconds() : rank, victim.held_nodes);
  };
  return state_.victims_for(
      id, Level::hard, [&](JobId other) { return may_preempt(job, state_.jobs[other]); }, rank_of);
}

void Queue::start(QueueEntry& entry, std::span<const JobId> victims) {
  for (const JobId victim : victims)
    dispatcher_.preempt(victim, preemption_of(state_.jobs[victim]).value_or(Preemption::cancel));
  remove(entry);
  dispatcher_.start(entry.id);
}

}  // namespace gridwright::slurm
