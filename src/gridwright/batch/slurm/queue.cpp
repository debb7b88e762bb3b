#include <algorithm>
#include <tuple>
#include <utility>

#include <gridwright/batch/slurm/queue.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::slurm {
namespace {

constexpr auto by_rank = [](const QueueEntry& a, const QueueEntry& b) { return outranks(a, b); };

}  // namespace

Queue::Queue(const Rules& rules, ClusterState& state, Dispatcher& dispatcher, Priority& priority)
    : rules_(rules),
      state_(state),
      dispatcher_(dispatcher),
      priority_(priority),
      by_partition_(state.cluster.partitions.size() + 1) {
  for (const PartitionRules& partition : rules.partitions) lowest_tier_ = std::min(lowest_tier_, partition.tier);
}

Shape::Key Queue::shape_of(const ClusterJob& job) const {
  const Demand& demand = job.demand;
  const GroupDemand& group = demand.groups.front();
  const bool is_unique = demand.groups.size() > 1 || !demand.licenses.empty();
  const bool names_matter = !state_.cluster.reservations.empty() || rules_.preempt_by == PreemptBy::qos;
  const auto numbers = [](auto... each) { return std::array{static_cast<double>(each)...}; };
  return {group.eligible,
          numbers(job.estimate, group.tasks, group.nodes, group.per_task.memory, group.per_node.memory,
                  group.per_node.gpus, group.per_node.disk, group.most_per_node, demand.is_exclusive,
                  demand.reservation, names_matter ? job.identity->index : 0, is_unique ? job.arrival + 1 : 0)};
}

void Queue::add(JobId id) {
  QueueEntry& entry = arrivals_.emplace_back(priority_.admit(id));
  const Shape::Key key = shape_of(state_.jobs[id]);
  entry.shape = &shapes_.try_emplace(key, Shape{key}).first->second;
  ++entry.shape->jobs;
  ++waiting_;
  ++by_partition_[entry.partition];
}

void Queue::withdraw(JobId id) { remove(*std::ranges::find(ranked(), id, &QueueEntry::id)); }

void Queue::remove(QueueEntry& entry) {
  if (--entry.shape->jobs == 0) shapes_.erase(Shape::Key(entry.shape->key));
  entry.shape = nullptr;
  --waiting_;
  --by_partition_[entry.partition];
  gaps_until_ = std::max<std::size_t>(gaps_until_, &entry - entries_.data() + 1);
}

std::span<QueueEntry> Queue::ranked() {
  const auto at = [this](std::size_t position) { return entries_.begin() + static_cast<std::ptrdiff_t>(position); };
  if (gaps_until_ > 0) {
    const auto has_left = [](const QueueEntry& entry) { return entry.shape == nullptr; };
    const auto kept =
        std::remove_if(std::reverse_iterator(at(gaps_until_)), std::reverse_iterator(at(head_)), has_left);
    head_ = kept.base() - entries_.begin();
    gaps_until_ = 0;
    if (2 * head_ > entries_.size()) entries_.erase(entries_.begin(), at(std::exchange(head_, 0)));
  }
  const std::size_t known = entries_.size();
  append_all(entries_, arrivals_);
  arrivals_.clear();
  const std::span<QueueEntry> all(at(head_), entries_.end());
  if (priority_.drifts() && ranked_at_ != priority_.last_calculation()) {
    ranked_at_ = priority_.last_calculation();
    for (QueueEntry& entry : all) priority_.update(entry);
    if (!std::ranges::is_sorted(all, by_rank)) std::ranges::stable_sort(all, by_rank);
  } else if (known < entries_.size()) {
    std::sort(at(known), entries_.end(), by_rank);
    std::inplace_merge(std::upper_bound(at(head_), at(known), entries_[known], by_rank), at(known), entries_.end(),
                       by_rank);
  }
  return all;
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
  std::vector<JobId> candidates;
  for (const Availability::End& end : state_.availability.run_ends()) {
    const JobId other = state_.availability[end.hold].job;
    if (may_preempt(job, state_.jobs[other])) candidates.push_back(other);
  }
  std::ranges::sort(candidates, {}, [this](JobId other) {
    const ClusterJob& victim = state_.jobs[other];
    const double rank =
        rules_.preempt_by == PreemptBy::qos ? victim.identity->qos->priority : priority_.standing(victim).tier;
    return std::tuple(rules_.preempts_youngest_first ? -victim.start.seconds() : rank, victim.held_nodes,
                      ~victim.arrival);
  });
  return state_.victims_for(id, candidates, Level::hard);
}

void Queue::start(QueueEntry& entry, std::span<const JobId> victims) {
  for (const JobId victim : victims)
    dispatcher_.preempt(victim, preemption_of(state_.jobs[victim]).value_or(Preemption::cancel));
  remove(entry);
  dispatcher_.start(entry.id);
}

}  // namespace gridwright::slurm
