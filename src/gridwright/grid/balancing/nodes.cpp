#include <gridwright/grid/balancing/nodes.hpp>

namespace gridwright::balancing {

Nodes::Nodes(Engine& engine, Ledger& ledger, const Setup& setup, Record& record, Callback finished)
    : engine_(engine),
      ledger_(ledger),
      setup_(setup),
      record_(record),
      finished_(finished),
      meter_(setup, record),
      groups_(setup.groups.size()) {
  for (const NodeSpec& spec : setup.nodes) {
    nodes_.push_back({.cores = spec.cores, .speed = spec.speed, .is_usable = false});
    set_up(nodes_.size() - 1, true);
    if (!setup.shares_cores) continue;
    cpus_.push_back(
        std::make_unique<SharedCpu>(engine, CpuSharing::fair, spec.cores, nullptr, Callback::to<&Nodes::finish>(this)));
  }
  if (setup.information.index != LoadIndex::queue) averages_.assign(nodes_.size(), {0, setup.begin});
}

void Nodes::append(List& list, Slot slot) {
  tasks_[slot].previous = list.last;
  tasks_[slot].next = no_slot;
  (list.last == no_slot ? list.first : tasks_[list.last].next) = slot;
  list.last = slot;
}

void Nodes::unlink(List& list, Slot slot) {
  Task& task = tasks_[slot];
  (task.previous == no_slot ? list.first : tasks_[task.previous].next) = task.next;
  (task.next == no_slot ? list.last : tasks_[task.next].previous) = task.previous;
  task.stage = Task::Stage::away;
}

void Nodes::add(Slot slot) {
  Task& task = tasks_[slot];
  Node& node = nodes_[task.node];
  count_tasks(task.node, 1);
  if (node.tasks <= node.cores || setup_.shares_cores) return start(slot);
  append(node.waiting, slot);
  task.stage = Task::Stage::waiting;
}

void Nodes::start(Slot slot) {
  Task& task = tasks_[slot];
  Node& node = nodes_[task.node];
  append(node.running, slot);
  task.stage = Task::Stage::running;
  task.since = engine_.now();
  if (!is_known(task.started)) ledger_.started(task.row, task.started = task.since);
  if (!setup_.traffic.teams.empty()) pay_traffic(task);
  task.length = task.share_left * ((task.is_work ? task.size / node.speed : task.size) + task.traffic);
  task.ticket = setup_.shares_cores
                    ? static_cast<std::uint64_t>(cpus_[task.node]->start(task.length, 1, slot))
                    : static_cast<std::uint64_t>(engine_.schedule(task.since + task.length, Phase::normal,
                                                                  Callback::to<&Nodes::finish>(this), slot));
}

void Nodes::pay_traffic(Task& task) {
  const std::uint32_t team = setup_.traffic.teams[task.row];
  if (team == 0 || std::exchange(task.has_paid_traffic, true)) return;
  const std::int32_t elsewhere = started_[{team, no_node}]++ - started_[{team, task.node}]++;
  task.traffic = elsewhere * exchange_time_;
  record_.traffic_bytes += elsewhere * setup_.traffic.bytes;
}

std::int32_t Nodes::started(std::uint32_t team, NodeId node) const {
  const auto found = started_.find({team, node});
  return found == started_.end() ? 0 : found->second;
}

void Nodes::take(Slot slot) {
  Task& task = tasks_[slot];
  if (task.stage == Task::Stage::waiting) {
    unlink(nodes_[task.node].waiting, slot);
    return count_tasks(task.node, -1);
  }
  Seconds used = engine_.now() - task.since;
  if (setup_.shares_cores) {
    used = task.length - cpus_[task.node]->stop(static_cast<TaskId>(task.ticket));
  } else {
    engine_.cancel(EventId{task.ticket});
  }
  used = std::clamp(used, 0.0, task.length);
  if (used > 0) task.share_left *= 1 - used / task.length;
  leave_cores(slot, used);
}

void Nodes::leave_cores(Slot slot, Seconds used) {
  Task& task = tasks_[slot];
  Node& node = nodes_[task.node];
  task.used += used;
  record_.steps.push_back({task.row, Step::Kind::run, task.node, task.node, task.since, engine_.now(), used});
  unlink(node.running, slot);
  count_tasks(task.node, -1);
  if (const Slot next = node.waiting.first; next != no_slot) {
    unlink(node.waiting, next);
    start(next);
  }
}

void Nodes::finish(std::uint64_t slot) {
  const Task& task = tasks_[slot];
  leave_cores(slot, task.length);
  finished_work_ += std::max(task.used - task.traffic, 0.0) * nodes_[task.node].speed;
  ++finished_tasks_;
  finished_(slot);
}

Seconds Nodes::estimate(Row task, NodeId node) const {
  const JobTable& jobs = ledger_.jobs();
  if (setup_.knows_lengths) return known_or(jobs.runtime[task], jobs.work[task] / nodes_[node].speed);
  if (setup_.trusts_limits && jobs.limit[task] > 0 && jobs.limit[task] < forever) return jobs.limit[task];
  // Until a task has finished, all that is known is that none has in the time so far.
  if (finished_tasks_ == 0) return engine_.now() - setup_.begin;
  return finished_work_ / finished_tasks_ / nodes_[node].speed;
}

void Nodes::count_tasks(NodeId node, std::int32_t change) {
  if (!averages_.empty()) averages_[node] = {average(node), engine_.now()};
  nodes_[node].tasks += change;
  meter_.set(node, static_cast<double>(nodes_[node].tasks) / nodes_[node].cores, engine_.now());
  notify(node);
}

double Nodes::average(NodeId node) const {
  const InformationSetup& rules = setup_.information;
  const double now = rules.index == LoadIndex::average ? meter_.load(node) : std::min(meter_.load(node), 1.0);
  const Average& last = averages_[node];
  return now + (last.value - now) * std::exp(std::min(last.at - engine_.now(), 0.0) / rules.window);
}

void Nodes::count_connections(NodeId node, std::int32_t change) {
  nodes_[node].connections += change;
  groups_[setup_.group_of(node)].connections += change;
  notify(node);
}

void Nodes::connect(Slot slot, NodeId node) {
  disconnect(slot);
  Task& task = tasks_[slot];
  task.from = std::exchange(task.node, node);
  task.is_connected = true;
  count_connections(node, 1);
}

void Nodes::disconnect(Slot slot) {
  if (std::exchange(tasks_[slot].is_connected, false)) count_connections(tasks_[slot].node, -1);
}

void Nodes::change_inactive(NodeId node, std::int32_t change) {
  nodes_[node].inactive += change;
  notify(node);
}

void Nodes::set_up(NodeId node, bool is_up) {
  const bool is_usable = is_up && setup_.nodes[node].weight > 0;
  if (std::exchange(nodes_[node].is_usable, is_usable) == is_usable) return;
  usable_ = is_usable ? usable_ + 1 : usable_ - 1;
  groups_[setup_.group_of(node)].cores += is_usable ? nodes_[node].cores : -nodes_[node].cores;
  notify(node);
}

double Nodes::group_load(std::uint32_t group) const {
  const auto [connections, cores] = groups_[group];
  return cores > 0 ? static_cast<double>(connections) / static_cast<double>(cores) : forever;
}

}  // namespace gridwright::balancing
