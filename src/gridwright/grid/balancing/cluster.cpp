#include <gridwright/core/units.hpp>
#include <gridwright/grid/balancing/cluster.hpp>

namespace gridwright::balancing {

BalancedCluster::Group::Group(BalancedCluster& cluster, std::uint32_t number)
    : view(cluster, number),
      balancer(cluster.setup_.make_balancer()),
      desk(cluster.engine_, cluster.setup_.control.decision_time, Callback::to<&BalancedCluster::decide>(&cluster)) {}

BalancedCluster::BalancedCluster(Engine& engine, Ledger& ledger, const Setup& setup)
    : engine_(engine),
      ledger_(ledger),
      setup_(setup),
      random_(setup.seed, "task origins"),
      nodes_(engine, ledger, setup, record_, Callback::to<&BalancedCluster::finished>(this)),
      information_(engine, setup, nodes_, record_, [this] { return is_busy(); }),
      courier_(engine, setup),
      top_(engine, setup.control.decision_time,
           setup.control.kind == Control::two_level ? Callback::to<&BalancedCluster::choose_group>(this)
                                                    : Callback::to<&BalancedCluster::decide>(this)) {
  record_.steps.reserve(2 * ledger.jobs().size());
  record_.last_nodes.assign(ledger.jobs().size(), no_node);
  nodes_.set_exchange_time(courier_.estimate(setup.traffic.bytes));
  for (std::uint32_t group = 0; group < setup.groups.size(); ++group) groups_.emplace_back(*this, group);
  for (Group& group : groups_) group.balancer->begin(group.view);
  const Seconds period = groups_.front().balancer->period();
  if (!(period > 0)) groups_.front().view.refuse("has a period that is not above 0");
  if (period < forever)
    rounds_.emplace(engine, setup.begin, period, Phase::last, Callback::to<&BalancedCluster::rebalance>(this));
  begin_failures();
}

void BalancedCluster::arrive(std::uint64_t job) {
  const auto row = static_cast<Row>(job);
  NodeId origin = setup_.origins.empty() ? no_node : setup_.origins[ledger_.jobs().host.id(row)];
  if (origin == no_node) origin = random_.between(0, setup_.entry_nodes - 1);
  if (nodes_.usable() < setup_.nodes.size() && nodes_.usable() > 0 && !nodes_.is_usable(origin))
    origin = random_usable_node();
  ledger_.set_state(row, JobState::pending);
  const JobTable& jobs = ledger_.jobs();
  const bool is_work = !is_known(jobs.runtime[row]);
  ledger_.handle(row) = nodes_.tasks().add(
      {.row = row, .node = origin, .is_work = is_work, .size = is_work ? jobs.work[row] : jobs.runtime[row]});
  submit(ledger_.handle(row));
}

void BalancedCluster::submit(Slot slot) {
  nodes_.meter().advance(engine_.now());
  if (information_.is_reported()) information_.wake();
  if (rounds_) rounds_->wind();
  if (setup_.service) return send_request(*setup_.service, slot);
  seek_decision(slot);
}

void BalancedCluster::seek_decision(std::uint64_t slot) {
  Task& arrived = task(slot);
  arrived.proxy = arrived.node;
  arrived.delay = 0;
  if (setup_.control.kind == Control::distributed) return decide(slot);
  if (!setup_.service) {
    record_.messages += 2;
    arrived.delay = 2 * setup_.network.latency;
  }
  if (setup_.control.kind == Control::central) return top_.submit(slot);
  const std::uint32_t group = setup_.group_of(arrived.node);
  const bool refers = top_.is_open() && nodes_.group_load(group) >= setup_.control.group_threshold;
  (refers ? top_ : groups_[group].desk).submit(slot);
}

void BalancedCluster::choose_group(std::uint64_t slot) {
  Task& referred = task(slot);
  const std::uint32_t home = setup_.group_of(referred.node);
  std::uint32_t chosen = home;
  double least = nodes_.group_load(home);
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    if (group == home || information_.group_load(group) >= least) continue;
    chosen = group;
    least = information_.group_load(group);
  }
  const bool probes = !information_.is_reported();
  record_.messages += probes ? 2 * groups_.size() : 2;
  referred.delay += (probes ? 4 : 2) * setup_.network.latency;
  if (chosen != home) referred.proxy = setup_.first_of(chosen) + random_.between(0, setup_.groups[chosen].size() - 1);
  groups_[chosen].desk.submit(slot);
}

void BalancedCluster::decide(std::uint64_t slot) {
  nodes_.meter().advance(engine_.now());
  const Task& arrived = task(slot);
  Group& group = groups_[setup_.group_of(arrived.proxy)];
  View& view = group.view.deciding(arrived.proxy == arrived.node && !setup_.service ? arrived.node : no_node);
  nodes_.connect(slot, view.in_cluster(group.balancer->place(view, arrived.row, arrived.proxy - view.first_)));
  const Seconds delay = arrived.delay + view.delay_;
  if (setup_.service) return dispatch(*setup_.service, slot, delay);
  if (arrived.node != arrived.from) return set_off(slot, delay);
  courier_.send(delay, {}, Callback::to<&BalancedCluster::join>(this), slot);
}

void BalancedCluster::move(Slot slot, NodeId to, Seconds delay) {
  nodes_.take(slot);
  nodes_.connect(slot, to);
  set_off(slot, delay);
}

void BalancedCluster::set_off(Slot slot, Seconds delay) {
  Task& moved = task(slot);
  const JobTable& jobs = ledger_.jobs();
  const bool has_state = is_known(moved.started);
  const double state = has_state ? known_or(jobs.memory[moved.row] * mebibyte, setup_.moves.state_bytes) : 0;
  const double bytes = known_or(jobs.input[moved.row], 0) + state;
  moved.journey = has_state ? Step::Kind::preemptive : Step::Kind::unstarted;
  moved.since = engine_.now();
  ++record_.moves;
  ++record_.messages;
  record_.preemptive_moves += has_state ? 1 : 0;
  record_.moved_bytes += bytes;
  // Without a platform, a node's endpoint is its number, and looking it up would miss the cache.
  const Courier::Hop hop = setup_.network.platform ? Courier::Hop{endpoint(moved.from), endpoint(moved.node), bytes}
                                                   : Courier::Hop{moved.from, moved.node, bytes};
  courier_.send(delay + setup_.moves.cost, {hop}, Callback::to<&BalancedCluster::land>(this), slot);
}

void BalancedCluster::land(std::uint64_t slot) {
  const Task& moved = task(slot);
  record_.steps.push_back({moved.row, moved.journey, moved.from, moved.node, moved.since, engine_.now()});
  join(slot);
}

void BalancedCluster::join(std::uint64_t slot) {
  if (nodes_.is_usable(task(slot).node) || divert(slot)) nodes_.add(slot);
}

void BalancedCluster::finished(std::uint64_t slot) {
  const NodeId node = task(slot).node;
  if (setup_.service) {
    send_reply(*setup_.service, slot);
  } else {
    record_.messages += setup_.control.kind == Control::distributed ? 0 : 1;
    end(slot);
  }
  Group& group = groups_[setup_.group_of(node)];
  if (can_decide()) group.balancer->finished(group.view.deciding(node), node - group.view.first_);
}

void BalancedCluster::close_run(const Task& task) {
  const Time now = engine_.now();
  const Seconds without_core = now - task.started - task.used;
  const Seconds rounding = 1e-13 * (std::abs(now.seconds()) + task.used);
  if (without_core > rounding) ledger_.add_suspended(task.row, without_core);
  record_.last_nodes[task.row] = task.node;
}

void BalancedCluster::end(std::uint64_t slot) {
  const Task& done = task(slot);
  nodes_.meter().advance(engine_.now());
  nodes_.disconnect(slot);
  if (setup_.service && setup_.service->linger > 0) {
    nodes_.change_inactive(done.node, 1);
    engine_.schedule(engine_.now() + setup_.service->linger, Phase::first,
                     Callback::to<&BalancedCluster::forget_connection>(this), done.node);
  }
  close_run(done);
  nodes_.tasks().remove(slot);
  ledger_.ended(done.row, engine_.now(), JobState::completed);
}

void BalancedCluster::rebalance(std::uint64_t /*unused*/) {
  if (!is_busy()) return;
  nodes_.meter().advance(engine_.now());
  if (rounds_) rounds_->wind();
  if (!can_decide()) return;
  for (Group& group : groups_) group.balancer->rebalance(group.view.deciding(no_node));
}

void BalancedCluster::node_changed(std::uint64_t node) {
  View& view = groups_[setup_.group_of(node)].view;
  view.changed(node - view.first_);
}

Record BalancedCluster::close() {
  nodes_.meter().close();
  const Time last = record_.samples.back().time;
  for (Outage& outage : record_.outages) outage.end = std::min(outage.end, std::max(last, outage.start));
  if (setup_.control.standby) {
    const Seconds heartbeat = setup_.control.standby->heartbeat;
    for (Sample& at : record_.samples) at.messages += static_cast<std::uint64_t>((at.time - setup_.begin) / heartbeat);
    record_.messages = record_.samples.back().messages;
  }
  for (const Group& group : groups_) {
    const Datum counts = group.balancer->counts();
    for (const std::string& key : counts.keys())
      record_.counts.set(key, known_or(record_.counts[key].number(), 0) + counts[key].number());
  }
  return std::move(record_);
}

}  // namespace gridwright::balancing
