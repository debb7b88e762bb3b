#include <algorithm>
#include <tuple>
#include <utility>

#include <gridwright/batch/maui/followers.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::maui {
namespace {

/// Whether of two jobs that are otherwise alike, the one that has waited longer never has the lower priority, and
/// priorities stay the same throughout an iteration.
bool waiting_only_helps(const Rules& rules) {
  const auto is_negative = [](const CredentialRules& own) {
    return own.queue_time_weight < 0 || own.xfactor_weight < 0;
  };
  const auto is_used = [&](Term term) { return rules[term].weight != 0; };
  return std::min({rules[Component::service].weight, rules[Term::queue_time].weight, rules[Term::xfactor].weight}) >=
             0 &&
         !rules.any_credential(is_negative) &&
         std::ranges::none_of(
             std::array{Term::bypass, Term::staging, Term::target_xfactor, Term::user_cores, Term::user_jobs}, is_used);
}

/// Whether a job can be within a limit on some nodes and above it on others.
bool limits_depend_on_nodes(const Cluster& cluster) {
  const bool holds_whole_nodes =
      std::ranges::any_of(cluster.nodes, [](const Node& node) { return node.access >= NodeAccess::one_job; });
  return std::ranges::any_of(cluster.limits, [&](const LimitRule& rule) {
    return rule.stage == Stage::running && rule.measure != Measure::jobs && rule.measure != Measure::equivalents &&
           (rule.measure != Measure::cores || holds_whole_nodes);
  });
}

/// Whether a job can be started, deferred or counted while a better one of its shape is passed over.
bool looks_past_leaders(const Rules& rules, const Cluster& cluster) {
  const bool prefers_long_jobs =
      rules.backfill == Backfill::best_fit && rules.backfill_metric >= BackfillMetric::seconds;
  return prefers_long_jobs || rules.backfill == Backfill::greedy || rules.backfill_depth > 0 || rules.may_preempt() ||
         eligibility_drifts(rules, cluster) || limits_depend_on_nodes(cluster) ||
         (!cluster.outages.empty() && !cluster.reservations.empty());
}

bool names_matter(const Rules& rules, const Cluster& cluster) {
  return rules.any_credential([](const CredentialRules& /*any*/) { return true; }) ||
         std::ranges::any_of(rules.buckets, [](const ReservationBucket& bucket) { return !bucket.qos.empty(); }) ||
         !cluster.limits.empty() || !cluster.reservations.empty() || !cluster.island_access.rules.empty() ||
         contains(cluster.nodes, NodeAccess::one_user, &Node::access);
}

auto shape_of(const Demand& demand) {
  const GroupDemand& group = demand.groups.front();
  return std::tie(group.tasks, group.nodes, group.per_task, group.per_node, group.most_per_node, group.eligible,
                  demand.is_exclusive, demand.licenses, demand.reservation);
}

}  // namespace

Followers::Followers(const Rules& rules, const ClusterState& state)
    : rules_(rules),
      state_(state),
      is_possible_(rules.skips_quiet_iterations && waiting_only_helps(rules) &&
                   !looks_past_leaders(rules, state.cluster)),
      names_matter_(names_matter(rules, state.cluster)),
      weighs_xfactor_(rules[Term::xfactor].weight != 0 ||
                      rules.any_credential([](const CredentialRules& own) { return own.xfactor_weight != 0; })) {}

bool Followers::may_take_part(const Entry& entry) const {
  const ClusterJob& job = state_.jobs[entry.id];
  return !entry.is_reserved && entry.deferrals == 0 && entry.list < Entry::List::blocked &&
         job.demand.groups.size() == 1 && job.staging == 0 &&
         (!job.demand.is_exclusive || job.identity->throttles.empty());
}

bool Followers::can_lead(const Entry& leader, const Entry& follower) const {
  const ClusterJob& first = state_.jobs[leader.id];
  const ClusterJob& second = state_.jobs[follower.id];
  // A job's time in the queue drops by an interval once it begins to lag.
  const bool has_waited_longer =
      leader.since == follower.since ||
      (leader.since < follower.since && state_.now() - follower.since > rules_.poll_interval);
  const bool expands_faster =
      leader.limit == follower.limit || (leader.limit < follower.limit && leader.limit >= rules_.least_xfactor_limit);
  return first.estimate <= second.estimate && leader.arrival < follower.arrival && has_waited_longer &&
         (expands_faster || !weighs_xfactor_) && leader.fixed_points >= follower.fixed_points &&
         (leader.identity == follower.identity || !names_matter_) && shape_of(first.demand) == shape_of(second.demand);
}

void Followers::hide(std::vector<Entry*>& entries) const {
  if (!is_possible_) return;
  // Jobs of one shape come together, in order of arrival.
  std::vector<std::pair<std::array<double, 5>, Entry*>> by_shape;
  for (Entry* entry : entries) {
    if (!may_take_part(*entry)) continue;
    const ClusterJob& job = state_.jobs[entry->id];
    const double names = names_matter_ ? entry->identity : job.identity->ids[Credential::queue];
    by_shape.push_back(
        {{names, 1.0 * entry->cores, 1.0 * job.demand.nodes, job.demand.memory, 1.0 * entry->arrival}, entry});
  }
  std::ranges::sort(by_shape, {}, [](const auto& item) -> const auto& { return item.first; });

  std::vector<Entry*> leaders;
  for (const auto& [key, entry] : by_shape) {
    while (!leaders.empty() && !can_lead(*leaders.back(), *entry)) leaders.pop_back();
    if (!leaders.empty()) {
      entry->next_follower = std::exchange(leaders.back()->first_follower, entry);
      entry->is_hidden = true;
    }
    leaders.push_back(entry);
  }
  std::erase_if(entries, [](const Entry* entry) { return entry->is_hidden; });
}

}  // namespace gridwright::maui
