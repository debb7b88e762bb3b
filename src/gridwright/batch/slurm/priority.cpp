#include <algorithm>

#include <gridwright/batch/slurm/priority.hpp>
#include <gridwright/core/random.hpp>

namespace gridwright::slurm {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// For each QoS. QoS that preempt one another in a circle come out equal.
std::vector<std::int32_t> chains_of_preemptors(const Cluster& cluster) {
  std::vector<std::int32_t> above(cluster.qos.size());
  const auto longest = static_cast<std::int32_t>(std::min<std::size_t>(above.size(), 32));
  for (std::int32_t round = 0; round < longest; ++round) {
    for (std::size_t i = 0; i < above.size(); ++i) {
      for (const std::string& name : cluster.qos[i].preempts) {
        const Qos* lower = cluster.find_qos(name);
        if (lower == nullptr || lower == &cluster.qos[i]) continue;
        std::int32_t& depth = above[lower - cluster.qos.data()];
        depth = std::min(std::max(depth, above[i] + 1), longest);
      }
    }
  }
  return above;
}

}  // namespace

Timer::Timer(Seconds period, std::uint64_t seed, std::string_view name)
    : period_(period), phase_(std::floor(Random(seed, name).uniform(0, period))) {}

Priority::Priority(const Rules& rules, const ClusterState& state)
    : rules_(rules),
      weights_(rules.priority),
      state_(state),
      timer_(weights_.period, rules.seed, "slurm.priority"),
      fair_share_(rules),
      preemptors_above_(chains_of_preemptors(state.cluster)) {
  const Cluster& cluster = state.cluster;
  const auto add_totals = [&](const NodeSet& nodes) {
    Totals& totals = totals_.emplace_back();
    nodes.for_each([&](NodeId node) {
      totals.cores += cluster.nodes[node].size.cores;
      totals.gpus += cluster.nodes[node].size.gpus;
      totals.nodes += 1;
    });
  };
  for (const Partition& partition : cluster.partitions) {
    add_totals(partition.nodes);
    if (totals_.size() <= rules.partitions.size()) totals_.back().memory = rules.partitions[totals_.size() - 1].memory;
    highest_partition_ = std::max(highest_partition_, partition.priority);
  }
  add_totals(NodeSet(cluster.nodes.size(), true));
  for (const Qos& qos : cluster.qos) highest_qos_ = std::max(highest_qos_, qos.priority);
  for (const Association& each : rules.associations)
    highest_association_ = std::max(highest_association_, each.priority);
}

void Priority::catch_up() {
  if (state_.now() < last_calculation_ + weights_.period) return;
  const Time due = timer_.last_until(state_.now());
  if (is_known(last_calculation_) && due > last_calculation_ && weights_.fair_share != 0) {
    if (const Time reset = last_reset(due); reset > last_calculation_) {
      const Time first_after_reset = timer_.first_from(reset);
      fair_share_.advance((first_after_reset - last_calculation_) / weights_.period);
      fair_share_.forget_usage();
      last_calculation_ = first_after_reset;
    }
    if (due > last_calculation_) fair_share_.advance((due - last_calculation_) / weights_.period);
  }
  last_calculation_ = due;
}

Time Priority::last_reset(Time time) const {
  if (weights_.reset == UsageReset::none) return Time::dawn();
  const Zone& zone = state_.cluster.zone;
  const double origin = state_.cluster.origin.value_or(0);
  const CivilTime today = zone.civil(origin + time.seconds());
  CivilTime start{today.year, today.month, today.day};
  if (weights_.reset == UsageReset::weekly) start.day -= (today.weekday() + 1) % 7;
  if (weights_.reset >= UsageReset::monthly) start.day = 1;
  if (weights_.reset == UsageReset::quarterly) start.month -= (today.month - 1) % 3;
  if (weights_.reset == UsageReset::yearly) start.month = 1;
  return Time(zone.unix_time(start) - origin);
}

Standing Priority::standing_of(const Identity& identity) const {
  static constexpr QosRules plain_qos;
  const Cluster& cluster = state_.cluster;
  const Credentials& names = identity.names;
  Standing standing{.user = identity.ids[Credential::user],
                    .partition = static_cast<std::uint32_t>(cluster.partitions.size()),
                    .qos = &plain_qos};
  for (const Throttle& throttle : identity.throttles)
    standing.has_running_limits |= throttle.rule->stage == Stage::running;
  auto found = rules_.users.find({names[Credential::user], names[Credential::account], names[Credential::queue]});
  if (found == rules_.users.end()) found = rules_.users.find({names[Credential::user], names[Credential::account], ""});
  if (found != rules_.users.end()) standing.association = found->second;

  // A scenario can add partitions and QoS to those of Slurm's files.
  if (identity.partition != nullptr) standing.partition = identity.partition - cluster.partitions.data();
  if (standing.partition < rules_.partitions.size()) standing.tier = rules_.partitions[standing.partition].tier;
  if (identity.qos == nullptr) return standing;
  const std::size_t qos = identity.qos - cluster.qos.data();
  if (qos < rules_.qos.size()) standing.qos = &rules_.qos[qos];
  if (rules_.preempt_by == PreemptBy::qos) standing.preemptors_above = preemptors_above_[qos];
  return standing;
}

QueueEntry Priority::admit(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  const std::uint32_t identity = job.identity->index;
  standings_.resize(std::max<std::size_t>(standings_.size(), identity + 1));
  if (standings_[identity].qos == nullptr) standings_[identity] = standing_of(*job.identity);
  charges_.resize(state_.jobs.all().size());

  const Standing& its = standings_[identity];
  const std::int64_t group = (job.demand.reservation >= 0 ? 1 : 0) - 2 * its.preemptors_above;
  // A requeued job begins to age anew.
  const Time since = state_.now() == state_.cluster.opening ? job.queued : state_.now();
  QueueEntry entry{id, job.arrival, identity, its.partition, group * (std::int64_t{1} << 32) + its.tier, 1, 0, since};
  const std::array factors = fixed_factors(job);
  for (std::size_t i = 0; i < factors.size(); ++i) entry.fixed_points += factors[i] * fixed_weights()[i];
  update(entry);
  return entry;
}

std::array<double, 5> Priority::fixed_weights() const {
  return {weights_.association, weights_.size, weights_.partition, weights_.qos, 1};
}

std::array<double, 5> Priority::fixed_factors(const ClusterJob& job) const {
  const Identity& identity = *job.identity;
  const Demand& demand = job.demand;
  const Totals scale = weights_.scales_resources ? totals_[standing(job).partition] : Totals{1, 1, 1, 1};
  return {ratio(rules_.associations[standing(job).association].priority,
                weights_.scales_association ? highest_association_ : 1),
          size_factor(job),
          ratio(identity.partition != nullptr ? identity.partition->priority : 0,
                weights_.scales_partition ? highest_partition_ : 1),
          ratio(identity.qos != nullptr ? identity.qos->priority : 0, weights_.scales_qos ? highest_qos_ : 1),
          weights_.resources.of(ratio(demand.cores, scale.cores), ratio(demand.nodes, scale.nodes),
                                ratio(demand.memory, scale.memory), ratio(demand.gpus, scale.gpus))};
}

double Priority::size_factor(const ClusterJob& job) const {
  const Totals& all = totals_.back();
  const double cores = job.demand.cores / all.cores;
  const double nodes = job.demand.nodes / all.nodes;
  const double size = weights_.size_is_relative_to_time ? std::max(cores, nodes) / std::ceil(job.wall_time() / minute)
                                                        : (cores + nodes) / 2;
  return weights_.favors_small ? 1 - size : size;
}

double Priority::age_factor(const QueueEntry& entry) const {
  return std::clamp((last_calculation_ - entry.since) / weights_.max_age, 0.0, 1.0);
}

void Priority::update(QueueEntry& entry) {
  double points = entry.fixed_points + weights_.age * age_factor(entry);
  if (weights_.fair_share != 0)
    points += weights_.fair_share * fair_share_.factor(standings_[entry.identity].association);
  entry.priority = std::floor(std::max(points, 1.0));
}

void Priority::describe(const QueueEntry& entry, Obstacle& obstacle) {
  const auto add = [&](const char* name, double value, double weight) {
    if (weight != 0) obstacle.terms.push_back({name, value, weight, value * weight});
  };
  obstacle.priority = entry.priority;
  add("age", age_factor(entry), weights_.age);
  add("fair_share", fair_share_.factor(standings_[entry.identity].association), weights_.fair_share);
  const std::array factors = fixed_factors(state_.jobs[entry.id]);
  constexpr std::array names{"association", "job_size", "partition", "qos"};
  for (std::size_t i = 0; i < names.size(); ++i) add(names[i], factors[i], fixed_weights()[i]);
  if (factors.back() != 0) add("tres", factors.back(), 1);
}

void Priority::running(JobId id) {
  if (weights_.fair_share == 0) return;
  const ClusterJob& job = state_.jobs[id];
  const double billing = billing_of(job.identity->partition, job.held_cores, job.held_nodes,
                                    job.held(&Resources::memory), job.held(&Resources::gpus));
  charges_[id] = {state_.now(), billing * standing(job).qos->usage_factor};
  fair_share_.begin(standing(job).association, charges_[id].rate, next_calculation() - state_.now());
}

void Priority::stopped(JobId id) {
  if (weights_.fair_share == 0) return;
  fair_share_.end(standing(state_.jobs[id]).association, charges_[id].rate, state_.now() - charges_[id].since,
                  next_calculation() - state_.now());
}

}  // namespace gridwright::slurm
