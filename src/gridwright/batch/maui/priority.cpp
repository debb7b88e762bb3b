#include <algorithm>
#include <cmath>

#include <gridwright/batch/cluster/site_priority.hpp>
#include <gridwright/batch/maui/priority.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::maui {
namespace {

using Kind = ShareTarget::Kind;

constexpr Term share_term(Credential kind) {
  return static_cast<Term>(static_cast<int>(Term::fs_user) + static_cast<int>(kind));
}

const CredentialRules& rules_of(const Rules& rules, Credential kind, std::string_view name) {
  static const CredentialRules none;
  const auto found = rules.credentials[kind].find(name);
  return found == rules.credentials[kind].end() ? none : found->second;
}

}  // namespace

bool eligibility_drifts(const Rules& rules, const Cluster& cluster) {
  return rules.has_share_caps() || rules.blocks_negative_priority ||
         std::ranges::any_of(cluster.limits, [](const LimitRule& rule) {
           return rule.stage == Stage::idle || falls_with_time(rule.measure);
         });
}

Priority::Priority(const Rules& rules, const ClusterState& state, std::function<Time(Time)> iteration_from)
    : rules_(rules),
      state_(state),
      usage_(rules.windows, state.cluster.origin.value_or(0), std::move(iteration_from)),
      has_service_caps_(
          std::min({rules[Term::queue_time].cap, rules[Term::xfactor].cap, rules[Component::service].cap}) < forever) {
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const auto term = static_cast<Term>(index);
    // A QoS can give weight to these two.
    if (uses(term) || term == Term::queue_time || term == Term::xfactor)
      weighed_[static_cast<std::size_t>(terms[index].component)].push_back(term);
  }
  if (uses(Term::user_cores) || uses(Term::user_jobs)) varying_.push_back(Component::resources);
  if (uses(Term::target_xfactor) || uses(Term::target_queue_time)) varying_.push_back(Component::target);
  if (uses(Term::staging)) varying_.push_back(Component::data);
}

Standing Priority::standing_of(const Identity& identity) const {
  Standing standing{rules_of(rules_, Credential::qos, identity.names[Credential::qos])};
  for (const Credential kind : all_credentials) {
    if (identity.names[kind].empty()) continue;
    const CredentialRules& own = rules_of(rules_, kind, identity.names[kind]);
    const CredentialRules& usual = rules_of(rules_, kind, default_name);
    standing.priorities[kind] = own.priority != 0 || kind == Credential::qos ? own.priority : usual.priority;
    const ShareTarget share = standing.shares[kind] = own.share.kind != Kind::none ? own.share : usual.share;
    if (rules_.usage != Usage::off && share.kind != Kind::none && share.value > 0) {
      standing.drift_weight += std::abs(rules_[Component::fair_share].weight * rules_[share_term(kind)].weight) /
                               (rules_.share_is_relative ? share.value : 1);
    }
    for (const auto flag :
         {&CredentialRules::is_preemptor, &CredentialRules::is_preemptee, &CredentialRules::never_backfills,
          &CredentialRules::never_reserves, &CredentialRules::always_reserves}) {
      standing.*flag |= own.*flag || usual.*flag;
    }
  }
  for (std::size_t bucket = rules_.buckets.size(); bucket-- > 0;) {
    const std::vector<std::string>& qos = rules_.buckets[bucket].qos;
    const bool is_listed = contains(qos, identity.names[Credential::qos]);
    if (is_listed || (qos.empty() && standing.bucket < 0)) standing.bucket = static_cast<std::int32_t>(bucket);
  }
  return standing;
}

Entry Priority::admit(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  const Identity& identity = *job.identity;
  if (identity.index >= standings_.size()) standings_.resize(identity.index + 1);
  if (!standings_[identity.index].is_worked_out)
    (standings_[identity.index] = standing_of(identity)).is_worked_out = true;
  running_by_user_.resize(std::max<std::size_t>(running_by_user_.size(), identity.ids[Credential::user] + 1));

  Entry entry{.arrival = job.arrival,
              .oldest = job.arrival,
              .id = id,
              .cores = job.demand.cores,
              .identity = identity.index,
              .limit = job.wall_time(),
              .estimate = job.estimate,
              .since = job.queued};
  entry.fixed_points = points_of(Component::credential, entry, job.queued);
  if (!contains(varying_, Component::resources))
    entry.fixed_points += points_of(Component::resources, entry, job.queued);
  return entry;
}

void Priority::count(const ClusterJob& job, Time time, int sign) {
  std::array<double, 2>& running = running_by_user_[job.identity->ids[Credential::user]];
  running[0] += sign * job.held_cores;
  running[1] += sign;
  if (rules_.usage == Usage::off) return;
  double rate = job.held_cores;
  if (rules_.usage == Usage::dedicated_equivalents) rate = std::max(rate, job.demand.equivalents);
  if (rules_.usage == Usage::utilized) rate = job.demand.busy_cores;
  // In 1024ths, so that what is added is taken away exactly.
  usage_.change_rate(*job.identity, time, sign * std::round(rate * 1024) / 1024);
}

inline Seconds Priority::time_queued(const Entry& entry, Time now) const {
  // Maui uses the value that it stored in the iteration before, if it has one.
  const Seconds exact = now - entry.since;
  return exact > rules_.poll_interval ? exact - rules_.poll_interval : exact;
}

inline double Priority::xfactor(const Entry& entry, Seconds queued) const {
  return (queued + entry.limit) / std::max(rules_.least_xfactor_limit, entry.limit);
}

double Priority::share_value(Credential kind, const Entry& entry) const {
  const auto [target_kind, target] = standing(entry).shares[kind];
  if (target_kind == Kind::none || target_kind >= Kind::absolute_cap || target <= 0 || usage_.total() <= 0) return 0;
  const double share = usage_.percent(kind, *state_.jobs[entry.id].identity);
  const double value = rules_.share_is_relative ? 1 - share / target : target - share;
  if (target_kind == Kind::floor) return std::max(value, 0.0);
  return target_kind == Kind::ceiling ? std::min(value, 0.0) : value;
}

double Priority::value_of(Term term, const Entry& entry, Time now) const {
  const ClusterJob& job = state_.jobs[entry.id];
  const Demand& demand = job.demand;
  const Standing& standing = standings_[entry.identity];
  const auto index = static_cast<int>(term);
  if (term <= Term::qos) return standing.priorities[static_cast<Credential>(index)];
  if (term <= Term::fs_qos) return share_value(static_cast<Credential>(index - static_cast<int>(Term::fs_user)), entry);
  switch (term) {
    case Term::nodes:
      return demand.groups.front().nodes > 0 ? demand.nodes : 0;
    case Term::cores:
      return demand.cores;
    case Term::memory:
      return demand.memory;
    case Term::disk:
      return demand.disk;
    case Term::wall_time:
      return entry.limit;
    case Term::core_seconds:
      return demand.cores * entry.limit;
    case Term::equivalents:
      return demand.equivalents;
    case Term::user_cores:
    case Term::user_jobs:
      return running_by_user_[job.identity->ids[Credential::user]][term == Term::user_jobs ? 1 : 0];
    case Term::queue_time:
      return time_queued(entry, now) / minute;
    case Term::xfactor:
      return xfactor(entry, time_queued(entry, now));
    case Term::bypass:
      return entry.bypasses;
    case Term::soft_violation:
      return entry.list == Entry::List::hard ? 1 : 0;
    case Term::target_xfactor:
      return standing.xfactor_target > 0
                 ? std::pow(std::max(1e-4, standing.xfactor_target - value_of(Term::xfactor, entry, now)), -2)
                 : 0;
    case Term::target_queue_time:
      return standing.queue_time_target > 0 ? 1e8 : 0;  // Maui subtracts a date from the target, so it is always past.
    case Term::staging:
      return staging_minutes(job, state_.availability);
    default:
      return 0;  // No log records the swap that a job asks for.
  }
}

inline Weight Priority::weight_of(Term term, const Entry& entry) const {
  Weight weight = rules_[term];
  if (term == Term::queue_time) weight.weight += standing(entry).queue_time_weight;
  if (term == Term::xfactor) weight.weight += standing(entry).xfactor_weight;
  return weight;
}

double Priority::points_of(Component component, const Entry& entry, Time now) const {
  double sum = 0;
  for (const Term term : weighed_[static_cast<std::size_t>(component)])
    sum += weight_of(term, entry).of(value_of(term, entry, now));
  return rules_[component].of(sum);
}

void Priority::update(std::span<Entry* const> entries, Time now) {
  if (rules_.usage != Usage::off) usage_.advance(now);
  const double lowest = rules_.allows_negative_priority || rules_.blocks_negative_priority ? -forever : 1;
  for (Entry* const each : entries) {
    Entry& entry = *each;
    Standing& standing = standings_[entry.identity];
    if (standing.drift_weight > 0 && standing.shares_as_of != now) {
      standing.shares_as_of = now;
      standing.share_points = points_of(Component::fair_share, entry, now);
    }
    // The service component is spelt out, as every configuration has it.
    const Seconds queued = time_queued(entry, now);
    double service = weight_of(Term::queue_time, entry).of(queued / minute) +
                     weight_of(Term::xfactor, entry).of(xfactor(entry, queued));
    if (entry.bypasses > 0) service += rules_[Term::bypass].of(entry.bypasses);
    if (entry.list == Entry::List::hard) service += rules_[Term::soft_violation].of(1);

    double points = entry.fixed_points + standing.share_points + rules_[Component::service].of(service);
    for (const Component component : varying_) points += points_of(component, entry, now);
    entry.exact = points;
    entry.priority =
        static_cast<double>(static_cast<std::int64_t>(std::clamp(points, std::max(lowest, -0x1p62), highest)));
  }
}

bool Priority::is_past_share_cap(const Entry& entry, Time now) {
  if (rules_.usage == Usage::off) return false;
  return std::ranges::any_of(all_credentials, [&](Credential kind) {
    const auto [target_kind, cap] = standing(entry).shares[kind];
    if (target_kind < Kind::absolute_cap) return false;
    usage_.advance(now);
    const double used = usage_.usage(kind, *state_.jobs[entry.id].identity);
    const double asked = entry.cores * entry.limit;
    return used > 0 && used + asked > (target_kind == Kind::absolute_cap ? cap : cap / 100 * (usage_.total() + asked));
  });
}

Priority::Slopes Priority::slopes_of(const Entry& entry) const {
  const double scale = rules_[Component::service].weight;
  const double by_time = scale * weight_of(Term::queue_time, entry).weight / minute;
  const double by_xfactor =
      scale * weight_of(Term::xfactor, entry).weight / std::max(rules_.least_xfactor_limit, entry.limit);
  if (!has_service_caps_) return {by_time + by_xfactor, by_time + by_xfactor};
  return {std::min(by_time, 0.0) + std::min(by_xfactor, 0.0), std::max(by_time, 0.0) + std::max(by_xfactor, 0.0)};
}

Seconds Priority::lead_lasts(const Entry& first, const Entry& second, Time now) const {
  const bool is_lagging = now - std::max(first.since, second.since) > rules_.poll_interval;
  if (!is_lagging || uses(Term::target_xfactor)) return 0;
  const double drift = usage_.fastest_drift();
  const auto drift_of = [&](const Entry& entry) {
    return standing(entry).drift_weight > 0 ? standing(entry).drift_weight * drift : 0;
  };
  const auto lasts = [](double lead, double closing) { return lead < 0 ? 0 : closing > 0 ? lead / closing : forever; };
  const Slopes own = slopes_of(first);
  const Slopes rival = slopes_of(second);
  const double closing =
      rival.most - own.least + (first.identity == second.identity ? 0 : drift_of(first) + drift_of(second));
  const double lead = first.exact - second.exact;

  // Priorities are cut to whole numbers and held within bounds, and equals go in order of arrival.
  if (first.arrival < second.oldest)
    return std::max(lasts(lead - 1e-6, closing), lasts(first.exact - highest, drift_of(first) - own.least));
  const double whole_step = rules_.allows_negative_priority || rules_.blocks_negative_priority ? 2 : 1;
  return std::min({lasts(lead - whole_step - 1e-6, closing),
                   lasts(highest - 1 - second.exact, rival.most + drift_of(second)),
                   whole_step > 1 ? forever : lasts(first.exact - 2, drift_of(first) - own.least)});
}

void Priority::describe(const Entry& entry, Time now, Obstacle& obstacle) {
  for (std::size_t component = 0; component < component_names.size(); ++component) {
    const double scale = rules_.components[component].weight;
    double sum = 0;
    for (const Term term : weighed_[component]) {
      const Weight weight = weight_of(term, entry);
      if (weight.weight == 0 || scale == 0) continue;
      const double value = value_of(term, entry, now);
      sum += weight.of(value);
      obstacle.terms.push_back({std::string(terms[static_cast<std::size_t>(term)].name), value, scale * weight.weight,
                                scale * weight.of(value)});
    }
    if (const double cap = rules_.components[component].cap; sum > cap) {
      obstacle.terms.push_back(
          {std::string(component_names[component]) + "CAP", cap - sum, scale, scale * (cap - sum)});
    }
  }
  obstacle.priority = entry.priority;
}

}  // namespace gridwright::maui
