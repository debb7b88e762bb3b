// What becomes of a BalancedCluster's tasks when nodes fail.
#include <gridwright/grid/balancing/cluster.hpp>

namespace gridwright::balancing {

void BalancedCluster::begin_failures() {
  if (!setup_.control.failure && !setup_.failure.can_fail()) return;
  last_change_ = ledger_.jobs().ready(ledger_.jobs().size() - 1);
  ledger_.on_end([this](Row /*job*/) { last_change_ = std::max(last_change_, engine_.now()); });
  if (setup_.control.failure)
    failover_.emplace(engine_, setup_, *setup_.control.failure, top_, record_, [this] { return goes_on(); });
  for (NodeId node = 0; setup_.failure.can_fail() && node < setup_.nodes.size(); ++node) {
    availability_.emplace_back(setup_.failure, 1, Random(setup_.seed, "node failures", node));
    engine_.schedule(setup_.begin, Phase::first, Callback::to<&BalancedCluster::check_node>(this), node);
  }
}

/// An end may yet release a task that depends on it. Tasks that nothing will release must not keep failures coming.
bool BalancedCluster::goes_on() { return nodes_.tasks().size() > 0 || engine_.now() <= last_change_; }

void BalancedCluster::check_node(std::uint64_t node) {
  if (!goes_on()) return;
  const TraceStep working = availability_[node].at(engine_.now());
  if (working.until < Time::never())
    engine_.schedule(working.until, Phase::normal, Callback::to<&BalancedCluster::check_node>(this), node);
  nodes_.set_up(node, working.value > 0);
  if (working.value == 0) return fail_node(node);
  for (const Slot slot : std::exchange(stranded_, {})) {
    if (!divert(slot)) continue;
    nodes_.disconnect(slot);
    submit(slot);
  }
}

void BalancedCluster::fail_node(NodeId node) {
  ++record_.node_failures;
  // Those that wait leave first, so that none starts in the place of one that ran.
  std::vector<Slot> slots;
  for (const auto first : {&Nodes::first_waiting, &Nodes::first_running}) {
    for (Slot slot = (nodes_.*first)(node); slot != no_slot; slot = (nodes_.*first)(node)) {
      nodes_.take(slot);
      slots.push_back(slot);
    }
  }
  std::ranges::sort(slots, {}, [this](Slot slot) { return task(slot).row; });
  for (const Slot slot : slots) {
    if ((is_known(task(slot).started) && !lose_run(slot)) || !divert(slot)) continue;
    nodes_.disconnect(slot);
    submit(slot);
  }
}

/// False if the task has no tries left, and so is over.
bool BalancedCluster::lose_run(Slot slot) {
  Task& lost = task(slot);
  ++record_.lost_runs;
  close_run(lost);
  if (++lost.losses > setup_.failure.retries) {
    nodes_.disconnect(slot);
    nodes_.tasks().remove(slot);
    ledger_.ended(lost.row, engine_.now(), JobState::node_failure);
    return false;
  }
  const Seconds checkpoint = setup_.failure.checkpoint;
  const Seconds saved = checkpoint > 0 ? std::floor(lost.used / checkpoint) * checkpoint : 0;
  const double share_before = ledger_.share_left(lost.row);
  lost.share_left = saved > 0 ? share_before - (share_before - lost.share_left) * saved / lost.used : share_before;
  lost.used = 0;
  lost.started = unknown<Time>;
  ledger_.set_hosts(lost.row, setup_.nodes[lost.node].name);
  ledger_.set_share_left(lost.row, lost.share_left);
  ledger_.requeued(lost.row, engine_.now(), "node_failed");
  return true;
}

/// Gives a task another node, at random. False if all are down, so that it must wait for a repair.
bool BalancedCluster::divert(Slot slot) {
  if (nodes_.usable() == 0) {
    stranded_.push_back(slot);
    return false;
  }
  nodes_.connect(slot, random_usable_node());
  const Task& diverted = task(slot);
  record_.steps.push_back(
      {diverted.row, Step::Kind::diverted, diverted.from, diverted.node, engine_.now(), engine_.now()});
  return true;
}

NodeId BalancedCluster::random_usable_node() {
  while (true) {
    const auto node = static_cast<NodeId>(random_.between(0, std::ssize(setup_.nodes) - 1));
    if (nodes_.is_usable(node)) return node;
  }
}

}  // namespace gridwright::balancing
