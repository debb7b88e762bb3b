#include <algorithm>

#include <gridwright/batch/maui/follower_rules.hpp>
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

/// Whether a job can be deferred or blocked while a better one of its shape and limit is not.
bool parts_equals(const Rules& rules, const Cluster& cluster) {
  return rules.blocks_negative_priority || (!cluster.outages.empty() && !cluster.reservations.empty());
}

/// Whether a longer job can be tried before a shorter one, or be on another list.
bool limit_matters(const Rules& rules, const Cluster& cluster) {
  const bool prefers_long_jobs = rules.backfill == Backfill::best_fit && rules.backfill_depth == 0 &&
                                 rules.backfill_metric >= BackfillMetric::seconds;
  return prefers_long_jobs || rules.has_share_caps() || std::ranges::any_of(cluster.limits, [](const LimitRule& rule) {
           return rule.stage == Stage::running && rule.falls();
         });
}

bool names_matter(const Rules& rules, const Cluster& cluster) {
  return rules.any_credential([](const CredentialRules& /*any*/) { return true; }) ||
         std::ranges::any_of(rules.buckets, [](const ReservationBucket& bucket) { return !bucket.qos.empty(); }) ||
         !cluster.limits.empty();
}

}  // namespace

FollowerRules::FollowerRules(const Rules& rules, const ClusterState& state, const Priority& priority, Shapes& shapes)
    : rules_(rules),
      state_(state),
      shapes_(shapes),
      allow_any_(rules.skips_quiet_iterations && waiting_only_helps(rules) && !parts_equals(rules, state.cluster)),
      names_matter_(names_matter(rules, state.cluster)),
      limit_matters_(limit_matters(rules, state.cluster)),
      weighs_xfactor_(rules[Term::xfactor].weight != 0 ||
                      rules.any_credential([](const CredentialRules& own) { return own.xfactor_weight != 0; })),
      waits_restart_(!state.cluster.limits.empty() && !rules.always_accrues),
      leads_last_(!waits_restart_ && !priority.has_service_caps()) {}

std::optional<Followers::Candidate> FollowerRules::candidate(const Entry& entry, std::size_t rank) const {
  const ShapeId shape = shapes_.of(entry.id);
  if (entry.is_reserved || entry.deferrals > 0 || shape == shapeless || state_.jobs[entry.id].staging > 0) return {};
  return {{{shape, names_matter_ ? entry.identity : 0, limit_matters_ ? entry.limit : 0},
           leads_last_ ? rank : entry.arrival,
           entry.id}};
}

/// A job's time in the queue drops by an interval once it begins to lag.
bool FollowerRules::lags(const Entry& entry) const { return state_.now() - entry.since > rules_.poll_interval; }

bool FollowerRules::can_lead(const Entry& leader, const Entry& follower) const {
  if (leader.estimate > follower.estimate || leader.limit > follower.limit) return false;
  // Priorities are cut to whole numbers.
  constexpr double safe_lead = 2.001;
  if (leads_last_ && leader.exact - follower.exact > safe_lead && lags(leader) && !is_at_bound(leader)) return true;
  const bool has_waited_longer = leader.since == follower.since || (leader.since < follower.since && lags(follower));
  const bool expands_faster = leader.limit == follower.limit || leader.limit >= rules_.least_xfactor_limit;
  return leader.arrival < follower.arrival && has_waited_longer && (expands_faster || !weighs_xfactor_) &&
         leader.fixed_points >= follower.fixed_points && (leader.arrival < follower.oldest || !is_at_bound(leader));
}

void FollowerRules::catch_up(Entry& follower, const Entry& leader) const {
  follower.list = leader.list;
  if (waits_restart_) follower.since = std::max(follower.since, leader.since);
}

}  // namespace gridwright::maui
