#include <algorithm>
#include <map>

#include <gridwright/analysis/audited_run.hpp>
#include <gridwright/analysis/cluster_audit.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/cluster/staging.hpp>
#include <gridwright/model/cluster/task_group.hpp>

namespace gridwright {
namespace {

class ClusterAudit {
 public:
  ClusterAudit(const JobTable& table, const Cluster& cluster, const SchedulerRules& rules, bool speed_is_steady)
      : table_(table), cluster_(cluster), rules_(rules), speed_is_steady_(speed_is_steady), names_(cluster.nodes) {
    for (const Reservation& reservation : cluster.reservations)
      occurrences_.emplace_back(reservation, cluster.zone, cluster.origin);
  }

  Faults check() {
    std::vector<AuditedRun> runs;
    for (Row row = 0; row < table_.size(); ++row) {
      if (!is_known(table_.end[row] - table_.start[row])) continue;
      const AuditedRun& run = runs.emplace_back(rebuild(row));
      check_length(run);
      if (!cluster_.counts_cores_only) check_reservations_and_outages(run);
    }
    audit_capacity(table_, runs, cluster_, faults_);
    audit_limits(table_, runs, cluster_, faults_);
    return std::move(faults_);
  }

 private:
  void fault(Row row, std::string_view what) { faults_.push_back(fault_of(table_, row, what)); }

  AuditedRun rebuild(Row row) {
    AuditedRun run{row,
                   {table_.start[row], table_.end[row]},
                   known_or(table_.suspended[row], 0),
                   0,
                   cluster_.credentials_of(table_, row)};
    const Partition* partition = cluster_.partition_of_queue(run.names[Credential::queue]);
    const Qos* qos = cluster_.find_qos(run.names[Credential::qos]);
    run.limit = time_limit_of(table_.limit[row], partition, qos);
    run.predates_rules = table_.logged_start[row] < cluster_.opening;
    if (!run.predates_rules && is_over_max_time(run.limit, partition, qos))
      fault(row, "asks for more time than its queue allows");
    if (cluster_.counts_cores_only) {
      run.parts = {{0, {table_.cores_held(row)}, {table_.cores_held(row)}}};
      return run;
    }

    std::vector<TaskGroup> groups =
        table_.groups[row].empty() ? std::vector<TaskGroup>(1) : parse_task_groups(table_.groups[row]);
    const std::vector<std::string_view> lists = split(table_.hosts[row], "+");
    if (lists.size() != groups.size()) fault(row, "does not have hosts for each of its task groups");
    const bool is_exclusive = table_.exclusive[row] > 0 || (partition != nullptr && partition->is_exclusive) ||
                              (qos != nullptr && qos->is_exclusive);
    for (std::size_t i = 0; i < std::min(groups.size(), lists.size()); ++i) {
      add_job_requests(table_, row, partition, groups[i]);
      add_parts(run, groups[i], lists[i], is_exclusive);
    }
    std::ranges::sort(run.parts, {}, &AuditedRun::Part::node);
    if (std::ranges::adjacent_find(run.parts, {}, &AuditedRun::Part::node) != run.parts.end())
      fault(row, "is on one node twice");
    const auto holds_all = [&](std::size_t island) {
      return std::ranges::all_of(run.parts,
                                 [&](const auto& part) { return cluster_.islands[island].contains(part.node); });
    };
    if (!cluster_.islands.empty() &&
        std::ranges::none_of(cluster_.island_access.islands_for(run.names, cluster_.islands.size()), holds_all))
      fault(row, "spans partitions, or is in one that it may not use");
    return run;
  }

  void add_parts(AuditedRun& run, const TaskGroup& group, std::string_view lists, bool is_exclusive) {
    const NodeSet& allowed = allowed_nodes(run, group);
    std::int64_t tasks = 0;
    std::int32_t nodes = 0;
    for (std::string_view each : split(lists, " ")) {
      const std::string_view hosts = take_until(each, '*');
      const auto here = static_cast<std::int32_t>(parse_integer(each).value_or(1));
      names_.of_list(hosts).for_each([&](NodeId id) {
        const Node& node = cluster_.nodes[id];
        const bool suits = allowed.contains(id) && node.size.memory >= group.node_memory &&
                           node.has_gpu_type(table_.gpu_type[run.row]);
        if (!suits && !run.predates_rules) fault(run.row, "runs on the unsuitable node " + node.name);
        if (!group.held(here).fits_in(node.size) ||
            here > (node.access == NodeAccess::one_task ? 1 : group.most_per_node))
          fault(run.row, "has too many tasks on " + node.name);
        run.parts.push_back(
            {id, group.held(here), is_exclusive || node.access >= NodeAccess::one_job ? node.size : group.held(here)});
        tasks += here;
        ++nodes;
      });
    }
    if (tasks != group.tasks || (group.nodes > 0 && nodes != group.nodes))
      fault(run.row, "does not get the tasks and nodes that it asks for");
  }

  const NodeSet& allowed_nodes(const AuditedRun& run, const TaskGroup& group) {
    const std::string_view host = table_.host[run.row];
    const auto [found, is_new] = allowed_.try_emplace(
        fmt::format("{}\n{}\n{}\n{}", run.names[Credential::queue], table_.features[run.row], group.features, host));
    if (!is_new) return found->second;
    NodeSet& nodes = found->second = cluster_.nodes_of_queue(run.names[Credential::queue]);
    (nodes &= cluster_.nodes_with(table_.features[run.row])) &= cluster_.nodes_with(group.features);
    return host.empty() ? nodes : nodes &= names_.known_of_list(host);
  }

  void check_length(const AuditedRun& run) {
    const Seconds overrun = rules_.overrun;
    const Row row = run.row;
    const NodeSet data = table_.input[row] > 0 ? names_.known_of_list(table_.data_location[row]) : NodeSet();
    double speed = forever;
    Seconds staging = 0;
    for (const AuditedRun::Part& part : run.parts) {
      speed = std::min(speed, cluster_.nodes[part.node].speed);
      if (table_.input[row] > 0)
        staging =
            std::max(staging, staging_time(table_.input[row], cluster_.nodes[part.node], data.contains(part.node)));
    }
    const Seconds ran = run.span.end - run.span.start - run.suspended - staging;
    const Seconds slack = 1e-5 + 1e-13 * std::abs(run.span.end.seconds());
    const Seconds needed = known_or(table_.runtime[row], table_.work[row] / speed);
    if (table_.state[row] == JobState::completed && table_.attempt[row] <= 1 && speed_is_steady_ &&
        std::abs(ran - needed) > slack) {
      fault(row, "does not run for its run time");
    }
    if (ran > run.limit + overrun + slack ||
        (table_.state[row] == JobState::timeout && !(ran >= run.limit + overrun - slack)))
      fault(row, "is not cut at its limit");
  }

  void check_reservations_and_outages(const AuditedRun& run) {
    const auto is_on = [&](const NodeSet& nodes) {
      return std::ranges::count_if(run.parts, [&](const AuditedRun::Part& part) { return nodes.contains(part.node); });
    };
    for (const Outage& outage : cluster_.outages) {
      const bool meets = outage.span.start < run.span.end && run.span.start < outage.span.end;
      if (meets && (!outage.drains || outage.span.start < run.span.start) && is_on(outage.nodes) > 0)
        fault(run.row, "runs on a node that is down");
    }
    for (std::size_t i = 0; i < cluster_.reservations.size() && !run.predates_rules; ++i) {
      const Reservation& reservation = cluster_.reservations[i];
      const Span held = occurrences_[i].first_after(run.span.start);
      const bool may_use = reservation.name == table_.reservation[run.row]
                               ? reservation.may_be_named_by(run.names)
                               : reservation.admits(run.names) && !reservation.must_be_named;
      // A job that outlasts what it was planned with is not stopped for a reservation.
      const Time planned_end = std::min(run.span.end, run.span.start + planned_length(run));
      const Seconds overlap = std::min(held.end, planned_end) - std::max(held.start, run.span.start) - run.suspended;
      if (!may_use && overlap > reservation.longest_overlap + 1e-5 && is_on(reservation.nodes) > 0)
        fault(run.row, "runs in the reservation " + reservation.name);
    }
  }

  [[nodiscard]] Seconds planned_length(const AuditedRun& run) const {
    return rules_.estimates != Estimates::predicted && speed_is_steady_ ? known_or(run.limit, forever) : 1e-3;
  }

  const JobTable& table_;
  const Cluster& cluster_;
  const SchedulerRules& rules_;
  bool speed_is_steady_;
  NodeNames names_;
  std::vector<Occurrences> occurrences_;
  std::map<std::string, NodeSet> allowed_;
  Faults faults_;
};

}  // namespace

Faults audit_cluster(const JobTable& runs, const Cluster& cluster, const SchedulerRules& rules, bool speed_is_steady) {
  return ClusterAudit(runs, cluster, rules, speed_is_steady).check();
}

}  // namespace gridwright
