#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/intake.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {
namespace {

bool is_allowed(const Partition& partition, const Credentials& names) {
  return std::ranges::all_of(all_credentials, [&](Credential kind) {
    const std::vector<std::string>& allowed = partition.allowed[kind];
    if (contains(partition.denied[kind], names[kind])) return false;
    return allowed.empty() || names[kind].empty() || contains(allowed, names[kind]);
  });
}

}  // namespace

Intake::Intake(const Cluster& cluster, const JobTable& jobs, NodeSearch& search, Throttles& throttles,
               Closures& closures)
    : cluster_(cluster),
      jobs_(jobs),
      search_(search),
      throttles_(throttles),
      closures_(closures),
      node_names_(cluster.nodes),
      all_cores_(static_cast<double>(cluster.cores())) {
  for (const Node& node : cluster.nodes) {
    all_memory_ += node.size.memory;
    all_disk_ += node.size.disk;
  }
}

const Identity& Intake::identity_of(Row row) {
  std::array<NameId, 5> key{};
  std::ranges::transform(all_credentials, key.begin(), [&](Credential kind) { return column_of(jobs_, kind).id(row); });
  const auto [found, is_new] = identities_.try_emplace(key);
  Identity& identity = found->second;
  if (!is_new) return identity;

  identity.index = identities_.size() - 1;
  identity.names = cluster_.credentials_of(jobs_, row);
  for (const Credential kind : all_credentials)
    identity.ids[kind] = credential_names_[kind].intern(identity.names[kind]);
  identity.partition = cluster_.partition_of_queue(identity.names[Credential::queue]);
  identity.qos = cluster_.find_qos(identity.names[Credential::qos]);
  identity.islands = cluster_.island_access.islands_for(identity.names, cluster_.islands.size());
  identity.throttles = throttles_.for_names(identity.names);
  for (const Reservation& reservation : cluster_.reservations)
    identity.is_admitted.push_back(reservation.admits(identity.names));
  return identity;
}

const Eligible& Intake::eligible_for(Row row, const Identity& identity, const GroupDemand& group) {
  const bool is_plain = cluster_.counts_cores_only;
  const auto [found, is_new] =
      eligible_.try_emplace({identity.ids[Credential::queue], jobs_.features.id(row), jobs_.gpu_type.id(row),
                             jobs_.host.id(row), jobs_.groups.id(row), group.position});
  Eligible& eligible = found->second;
  if (!is_new) return eligible;

  NodeSet nodes = cluster_.nodes_of_queue(identity.names[Credential::queue]);
  if (!is_plain) {
    (nodes &= cluster_.nodes_with(jobs_.features[row])) &= cluster_.nodes_with(group.features);
    if (!jobs_.host[row].empty()) nodes &= node_names_.known_of_list(jobs_.host[row]);
  }
  eligible.nodes = NodeSet(cluster_.nodes.size());
  nodes.for_each([&](NodeId id) {
    const Node& node = cluster_.nodes[id];
    const std::string_view gpu_type = is_plain ? "" : jobs_.gpu_type[row];
    if (node.size.memory < group.node_memory || !node.has_gpu_type(gpu_type)) return;
    eligible.nodes.insert(id);
    ++eligible.count;
    eligible.most_cores = std::max(eligible.most_cores, node.size.cores);
    eligible.least_speed = std::min(eligible.least_speed, node.speed);
    if (node.bandwidth > 0 && (eligible.narrowest == nullptr || node.bandwidth < eligible.narrowest->bandwidth))
      eligible.narrowest = &node;
  });
  return eligible;
}

void Intake::describe(Row row, ClusterJob& job) {
  const Identity& identity = identity_of(row);
  const Partition* partition = identity.partition;
  job.row = row;
  job.identity = &identity;
  job.held_nodes = 0;
  job.limit = time_limit_of(jobs_.limit[row], partition, identity.qos);

  Demand& demand = job.demand;
  describe_groups(row, job);
  add_up(demand);
  demand.is_exclusive =
      !cluster_.counts_cores_only && (jobs_.exclusive[row] > 0 || (partition != nullptr && partition->is_exclusive) ||
                                      (identity.qos != nullptr && identity.qos->is_exclusive));
  demand.licenses = parse_licenses(jobs_.licenses[row], cluster_);
  std::erase_if(demand.licenses, [](auto license) { return license.first < 0; });
  demand.reservation = -1;
  for (std::size_t i = 0; jobs_.reservation.id(row) != 0 && i < cluster_.reservations.size(); ++i) {
    // A log may use one name for several, one after another.
    const Reservation& reservation = cluster_.reservations[i];
    const bool is_better =
        demand.reservation < 0 || cluster_.reservations[demand.reservation].span.end <= jobs_.ready(row);
    if (is_better && reservation.name == jobs_.reservation[row]) demand.reservation = static_cast<std::int32_t>(i);
  }
  demand.busy_cores =
      jobs_.runtime[row] > 0 ? known_or(jobs_.cpu_seconds[row] / jobs_.runtime[row], demand.cores) : demand.cores;
  demand.input = known_or(jobs_.input[row], 0);
  demand.data = nullptr;
  if (jobs_.data_location.id(row) == 0) return;
  const auto [data, is_new] = data_.try_emplace(jobs_.data_location.id(row));
  if (is_new) data->second = node_names_.known_of_list(jobs_.data_location[row]);
  demand.data = &data->second;
}

void Intake::describe_groups(Row row, ClusterJob& job) {
  std::vector<GroupDemand>& groups = job.demand.groups;
  groups.assign(1, {});
  if (cluster_.counts_cores_only) {
    groups[0].tasks = jobs_.cores_asked(row);
  } else if (const NameId text = jobs_.groups.id(row); text != 0) {
    const auto [parsed, is_new] = groups_.try_emplace(text);
    if (is_new) parsed->second = parse_task_groups(jobs_.groups[row]);
    groups.clear();
    for (const TaskGroup& group : parsed->second)
      groups.push_back({group, nullptr, static_cast<std::uint8_t>(groups.size())});
  }
  for (GroupDemand& group : groups) {
    if (!cluster_.counts_cores_only) add_job_requests(jobs_, row, job.identity->partition, group);
    group.eligible = &eligible_for(row, *job.identity, group);
  }
  if (groups.size() > 1)
    std::ranges::stable_sort(groups, {}, [](const GroupDemand& group) { return group.eligible->count; });
}

void Intake::add_up(Demand& demand) const {
  demand.cores = demand.nodes = 0;
  demand.gpus = demand.memory = demand.disk = 0;
  for (const GroupDemand& group : demand.groups) {
    const std::int32_t most_per_node = std::max(group.eligible->most_cores / group.per_task.cores, 1);
    const std::int32_t nodes = group.nodes > 0 ? group.nodes : (group.tasks - 1) / most_per_node + 1;
    demand.cores += group.tasks * group.per_task.cores;
    demand.nodes += nodes;
    demand.gpus += static_cast<double>(nodes) * group.per_node.gpus;
    demand.memory +=
        static_cast<double>(nodes) * group.per_node.memory + static_cast<double>(group.tasks) * group.per_task.memory;
    demand.disk +=
        static_cast<double>(nodes) * group.per_node.disk + static_cast<double>(group.tasks) * group.per_task.disk;
  }
  demand.equivalents = std::max({static_cast<double>(demand.cores), all_cores_ * demand.memory / all_memory_,
                                 all_cores_ * demand.disk / all_disk_});
}

std::string_view Intake::refusal(ClusterJob& job, Time now) {
  const Identity& identity = *job.identity;
  if (const Partition* partition = identity.partition) {
    if (!is_allowed(*partition, identity.names)) return "not_allowed_in_queue";
    if (is_over_max_time(job.limit, partition, identity.qos)) return "over_time_limit";
  }
  if (const std::string_view lack = lack_of_nodes(job); !lack.empty()) return lack;
  if (is_always_closed_out(job, now)) return "closed_by_reservation";
  if (identity.throttles.empty()) return {};
  for (const Stage stage : {Stage::single, Stage::running, Stage::idle, Stage::submitted}) {
    if (throttles_.passed_alone_by(job, stage) != nullptr) return "over_limit";
  }
  return throttles_.passed_by(job, Stage::submitted, Level::hard, now) != nullptr ? "too_many_submitted" : "";
}

bool Intake::place_as_logged(ClusterJob& job, Time now) {
  ClusterJob moment = job;
  moment.estimate = 1e-3;
  if (!cluster_.counts_cores_only && job.demand.groups.size() == 1) {
    GroupDemand& group = moment.demand.groups.front();
    Eligible logged = *group.eligible;
    logged.nodes = NodeSet(cluster_.nodes.size());
    // Our own `n[1-2]*8 n3`, PBS's `n1/0+n2/0` and Maui's `n1:n2` are all lists.
    for (const std::string_view hosts : split(jobs_.hosts[job.row], " +:"))
      logged.nodes |= node_names_.known_of_list(hosts.substr(0, hosts.find_first_of("*/")));
    group.eligible = &logged;
    if (search_.place(moment, now, now, job.placement)) return true;
    group.eligible = job.demand.groups.front().eligible;
  }
  return search_.place(moment, now, now, job.placement);
}

std::string_view Intake::lack_of_nodes(ClusterJob& job) {
  Demand& demand = job.demand;
  for (const auto& [license, count] : demand.licenses) {
    if (count > cluster_.licenses[license].count) return "too_many_licenses";
  }
  if (cluster_.spreads_evenly &&
      std::ranges::any_of(demand.groups, [](const GroupDemand& group) { return group.nodes > 1; })) {
    const std::vector<GroupDemand> uneven = demand.groups;
    for (GroupDemand& group : demand.groups) {
      if (group.nodes > 1) group.most_per_node = std::min(group.most_per_node, (group.tasks - 1) / group.nodes + 1);
    }
    if (search_.place_on_empty(job, trial_)) return {};
    demand.groups = uneven;
  }
  if (search_.place_on_empty(job, trial_)) return {};
  const NodeSet queue = cluster_.nodes_of_queue(job.identity->names[Credential::queue]);
  return demand.cores > cluster_.cores_of(queue) || std::cmp_greater(demand.nodes, queue.count()) ? "too_wide"
                                                                                                  : "no_suitable_nodes";
}

bool Intake::is_always_closed_out(const ClusterJob& job, Time now) {
  if (job.demand.reservation >= 0 &&
      !cluster_.reservations[job.demand.reservation].may_be_named_by(job.identity->names))
    return true;
  if (cluster_.reservations.empty()) return false;
  const Time horizon = std::max(now, closures_.steady_from()) + week + day;
  for (Time start = now; start < horizon; start = closures_.next_opening(start)) {
    if (search_.place_on_empty(job, trial_, start)) return false;
  }
  return true;
}

}  // namespace gridwright
