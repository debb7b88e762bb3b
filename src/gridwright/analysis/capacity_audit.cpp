#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <gridwright/analysis/audited_run.hpp>
#include <gridwright/model/cluster/task_group.hpp>

namespace gridwright {
namespace {

/// A run takes something, or gives it back. At one time, giving back comes first.
struct Change {
  Time time;
  bool takes;
  const AuditedRun* run;
  Resources amount;
};

void add_changes(std::vector<Change>& changes, const AuditedRun& run, const Resources& amount) {
  if (run.span.end == run.span.start) return;
  changes.push_back({run.span.start, true, &run, amount});
  changes.push_back({run.span.end, false, &run, amount});
}

void sort_by_time(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, {},
                           [](const Change& change) { return std::pair(change.time.seconds(), change.takes); });
}

/// Results say for how long a job was suspended but not when. So such a job is left out of the totals, and must have
/// been suspended for at least as long as the others left it no room.
void check_one(const JobTable& table, std::vector<Change>& changes, const Resources& size, std::string_view name,
               bool is_for_one_user, Faults& faults) {
  sort_by_time(changes);
  Resources free = size;
  std::map<std::string_view, int> users;
  std::map<const AuditedRun*, std::pair<Resources, Seconds>> crowded_out;
  Time before;
  for (const Change& change : changes) {
    for (auto& [run, entry] : crowded_out) entry.second += entry.first.fits_in(free) ? 0 : change.time - before;
    before = change.time;
    if (change.run->suspended > 0) {
      if (change.takes) {
        crowded_out[change.run] = {change.amount, 0};
      } else if (crowded_out.extract(change.run).mapped().second > change.run->suspended + 1e-5) {
        faults.push_back(
            fault_of(table, change.run->row, fmt::format("had no room on {} for longer than it was suspended", name)));
      }
      continue;
    }
    const std::string& user = change.run->names[Credential::user];
    free += change.amount * (change.takes ? -1 : 1);
    if (is_for_one_user && (users[user] += change.takes ? 1 : -1) == 0) users.erase(user);
    if (change.takes && !Resources().fits_in(free))
      faults.push_back(fault_of(table, change.run->row, fmt::format("overdraws {}", name)));
    if (change.takes && users.size() > 1)
      faults.push_back(fault_of(table, change.run->row, fmt::format("shares {} with another user", name)));
  }
}

double amount_of(const AuditedRun& run, Measure measure, const Cluster& cluster) {
  if (measure == Measure::billing) {
    return billing_of(cluster.partition_of_queue(run.names[Credential::queue]), amount_of(run, Measure::cores, cluster),
                      amount_of(run, Measure::nodes, cluster), amount_of(run, Measure::memory, cluster),
                      amount_of(run, Measure::gpus, cluster));
  }
  double amount = 0;
  for (const AuditedRun::Part& part : run.parts) {
    const std::array<std::int32_t, measure_count> amounts{
        0, part.held.cores, 1, part.asked.memory, part.asked.gpus, part.asked.cores, part.held.cores};
    amount += amounts[static_cast<std::size_t>(measure)];
  }
  if (measure == Measure::nodes && cluster.counts_cores_only) return 1;
  return measure == Measure::jobs || measure == Measure::wall_seconds ? 1 : amount;
}

}  // namespace

void audit_capacity(const JobTable& table, const std::vector<AuditedRun>& runs, const Cluster& cluster,
                    Faults& faults) {
  std::vector<std::vector<Change>> by_node(cluster.nodes.size());
  std::vector<std::vector<Change>> by_license(cluster.licenses.size());
  for (const AuditedRun& run : runs) {
    for (const AuditedRun::Part& part : run.parts) add_changes(by_node[part.node], run, part.held);
    for (const auto& [license, count] : parse_licenses(table.licenses[run.row], cluster)) {
      if (license >= 0) add_changes(by_license[license], run, {count});
    }
  }
  for (NodeId id = 0; id < cluster.nodes.size(); ++id) {
    const Node& node = cluster.nodes[id];
    if (cluster.counts_cores_only && id > 0) break;
    const Resources size =
        cluster.counts_cores_only ? Resources{static_cast<std::int32_t>(cluster.cores())} : node.size;
    check_one(table, by_node[id], size, "the node " + node.name,
              node.access == NodeAccess::one_user && !cluster.counts_cores_only, faults);
  }
  for (std::size_t i = 0; i < by_license.size(); ++i)
    check_one(table, by_license[i], {cluster.licenses[i].count}, "the licence " + cluster.licenses[i].name, false,
              faults);
}

void audit_limits(const JobTable& table, const std::vector<AuditedRun>& runs, const Cluster& cluster, Faults& faults) {
  if (cluster.limits.empty()) return;
  std::vector<Change> changes;
  for (const AuditedRun& run : runs) add_changes(changes, run, {});
  sort_by_time(changes);

  // A total at time t is `fixed - rate * t`. Jobs that start together may have different limits on one total, and
  // their order is not known, so each is held only to what was running before that instant, and all to the highest.
  struct Total {
    double fixed = 0;
    double rate = 0;
    Time last_start = Time::dawn();
    double before_last_start = 0;
    double highest_limit = 0;
  };
  std::map<std::string, Total> totals;
  std::map<std::array<std::string, 5>, std::vector<const LimitRule*>> rules_by_names;
  for (const Change& change : changes) {
    const AuditedRun& run = *change.run;
    const auto [rules, is_new] = rules_by_names.try_emplace(run.names.items);
    if (is_new) rules->second = limits_for(cluster.limits, run.names);
    for (const LimitRule* rule : rules->second) {
      const bool falls = rule->falls();
      if (rule->stage != Stage::running || (falls && !(run.limit < forever))) continue;
      Total& total = totals[rule->total_for(run.names)];
      const auto value = [&] { return total.fixed - total.rate * change.time.seconds(); };
      if (change.takes && std::exchange(total.last_start, change.time) != change.time)
        std::tie(total.before_last_start, total.highest_limit) = std::pair(value(), 0.0);
      const double amount = (change.takes ? 1 : -1) * amount_of(run, rule->measure, cluster);
      total.fixed += falls ? amount * (run.span.start + run.limit).seconds() : amount;
      total.rate += falls ? amount : 0;
      total.highest_limit = std::max(total.highest_limit, rule->hard);
      const double slack = 1e-6 + 1e-12 * std::abs(total.fixed);
      if (change.takes && !run.predates_rules &&
          (value() > total.highest_limit + slack ||
           total.before_last_start + amount * (falls ? run.limit : 1) > rule->hard + slack)) {
        faults.push_back(fault_of(table, run.row, "starts above " + rule->total_for(run.names)));
      }
    }
  }
}

}  // namespace gridwright
