#include <numeric>

#include <gridwright/core/text.hpp>
#include <gridwright/grid/balancing/cluster.hpp>

namespace gridwright::balancing {

View::View(BalancedCluster& cluster, std::uint32_t group)
    : cluster_(cluster),
      topology_(cluster.setup_.groups[group]),
      first_(cluster.setup_.first_of(group)),
      random_(cluster.setup_.seed, "balancer", group),
      pool_(size()) {
  std::iota(pool_.begin(), pool_.end(), 0);
}

void View::refuse(std::string_view what) const {
  throw InputError("the balancer {} {}", quote(cluster_.setup_.policy), what);
}

NodeId View::in_cluster(NodeId node) const {
  if (node >= size()) [[unlikely]]
    refuse(fmt::format("named node {}, but its nodes are 0 to {}", node, size() - 1));
  return first_ + node;
}

void View::check(Row task) const {
  if (task >= cluster_.ledger_.jobs().size()) refuse(fmt::format("named task {}, and there is no such row", task));
}

const NodeSpec& View::node(NodeId node) const { return cluster_.setup_.nodes[in_cluster(node)]; }

Time View::now() const { return std::max(cluster_.engine_.now(), cluster_.setup_.begin); }

std::span<const NodeId> View::draw(NodeId node, std::size_t count, bool with_itself) {
  static_cast<void>(in_cluster(node));
  if (!topology_.is_complete()) {
    pool_.assign(topology_.neighbours(node).begin(), topology_.neighbours(node).end());
    pool_.push_back(node);
  }
  // A shuffle that stops early. The node itself, if it is drawn and not wanted, is put out of reach at the end.
  std::size_t end = pool_.size();
  std::size_t drawn = 0;
  while (drawn < std::min(count, end)) {
    std::swap(pool_[drawn],
              pool_[random_.between(static_cast<std::int64_t>(drawn), static_cast<std::int64_t>(end) - 1)]);
    if (with_itself || pool_[drawn] != node) {
      ++drawn;
    } else {
      std::swap(pool_[drawn], pool_[--end]);
    }
  }
  return std::span(pool_).first(drawn);
}

double View::own_load(NodeId node) const { return cluster_.nodes_.load(in_cluster(node)); }

double View::load(NodeId node) {
  const NodeId asked = in_cluster(node);
  if (asked == subject_) return cluster_.nodes_.load(asked);
  if (!cluster_.information_.is_reported()) {
    cluster_.record_.messages += 2;
    delay_ = 2 * cluster_.setup_.network.latency;
  }
  return cluster_.information_.load(asked);
}

void View::tell_neighbours() {
  cluster_.record_.messages += cluster_.setup_.control.kind == Control::distributed ? topology_.arcs() : size();
  delay_ = std::max(delay_, cluster_.setup_.network.latency);
}

void View::ask_everyone() {
  cluster_.record_.messages += std::uint64_t{2} * size();
  delay_ = 2 * cluster_.setup_.network.latency;
}

NodeId View::best(Ranking& ranking, Rank rank, std::uint64_t version, bool is_watched) {
  auto& tree = ranking.tree;
  if (tree.empty() || (is_watched && ranking.rank != rank) || ranking.version != version) {
    tree.resize(std::size_t{2} * size());
    for (NodeId node = 0; node < size(); ++node) tree[size() + node] = {rank(*this, node), node};
    for (std::size_t i = size() - 1; i > 0; --i) tree[i] = std::min(tree[2 * i], tree[2 * i + 1]);
    ranking.version = version;
    ranking.rank = is_watched ? rank : nullptr;
    if (is_watched) cluster_.nodes_.watch(Callback::to<&BalancedCluster::node_changed>(&cluster_));
  }
  return tree[1].second;
}

void View::changed(NodeId node) {
  for (Ranking* ranking : {&by_load_, &by_books_}) {
    if (ranking->rank == nullptr) continue;
    auto& tree = ranking->tree;
    tree[size() + node].first = ranking->rank(*this, node);
    for (std::size_t i = (size() + node) / 2; i > 0; i /= 2) tree[i] = std::min(tree[2 * i], tree[2 * i + 1]);
  }
}

NodeId View::least(Rank rank) { return best(by_books_, rank, 0, true); }

NodeId View::least_loaded() {
  const Information& information = cluster_.information_;
  const Rank rank = [](View& view, NodeId node) { return view.cluster_.information_.load(view.first_ + node); };
  if (information.is_reported()) {
    best(by_load_, rank, information.rounds(), false);
  } else {
    // An average changes between events, so its ranking cannot be kept.
    const bool is_steady = cluster_.setup_.information.index == LoadIndex::queue;
    best(by_load_, rank, by_load_.version + (is_steady ? 0 : 1), is_steady);
    ask_everyone();
  }
  // Ties are settled by chance, or all that is sent between two reports would go to one node.
  const auto& tree = by_load_.tree;
  std::size_t i = 1;
  while (i < size()) {
    const double left = tree[2 * i].first;
    const double right = tree[2 * i + 1].first;
    i = 2 * i + (right < left || (right == left && random_.chance(0.5)) ? 1 : 0);
  }
  return tree[i].second;
}

std::int32_t View::connections(NodeId node) const { return cluster_.nodes_.connections(in_cluster(node)); }

std::int32_t View::inactive(NodeId node) const { return cluster_.nodes_.inactive(in_cluster(node)); }

std::int32_t View::weight(NodeId node) const {
  return cluster_.nodes_.is_usable(in_cluster(node)) ? this->node(node).weight : 0;
}

std::vector<Row> View::waiting(NodeId node) const {
  std::vector<Row> rows;
  for (Slot slot = cluster_.nodes_.first_waiting(in_cluster(node)); slot != no_slot; slot = cluster_.task(slot).next) {
    rows.push_back(cluster_.task(slot).row);
  }
  return rows;
}

Seconds View::estimate(Row task, NodeId node) const {
  check(task);
  return cluster_.nodes_.estimate(task, in_cluster(node));
}

Seconds View::running_work(NodeId node) const {
  Seconds work = 0;
  for (Slot slot = cluster_.nodes_.first_running(in_cluster(node)); slot != no_slot; slot = cluster_.task(slot).next) {
    const Task& task = cluster_.task(slot);
    const Seconds whole = estimate(task.row, node) + task.traffic;
    const Seconds left = whole - task.used - (now() - task.since);
    // A task that has outrun its estimate is not therefore about to end.
    work += left > 0 || cluster_.setup_.knows_lengths ? std::max(left, 0.0) : whole;
  }
  return work;
}

Seconds View::move_time(Row task) const {
  return cluster_.setup_.moves.cost + cluster_.courier_.estimate(known_or(cluster_.ledger_.jobs().input[task], 0));
}

std::uint32_t View::team(Row task) const {
  const std::vector<std::uint32_t>& teams = cluster_.setup_.traffic.teams;
  return task < teams.size() ? teams[task] : 0;
}

std::int32_t View::started(std::uint32_t team, NodeId node) const {
  return cluster_.nodes_.started(team, in_cluster(node));
}

Seconds View::exchange_time() const { return cluster_.nodes_.exchange_time(); }

bool View::move(NodeId from, NodeId to) {
  if (in_cluster(from) == in_cluster(to)) refuse(fmt::format("moved a task from node {} to itself", from));
  Slot slot = cluster_.nodes_.last_waiting(first_ + from);
  if (slot == no_slot && cluster_.setup_.moves.is_preemptive) slot = cluster_.nodes_.first_running(first_ + from);
  if (slot != no_slot) cluster_.move(slot, first_ + to, delay_);
  return slot != no_slot;
}

void View::move_task(Row task, NodeId to) {
  Ledger& ledger = cluster_.ledger_;
  check(task);
  const auto refuse_as = [&](std::string_view why) {
    refuse(fmt::format("moved job {}, which {}", quote(ledger.jobs().id[task]), why));
  };
  if (ledger.state(task) == JobState::unstated || ledger.is_over(task)) refuse_as("is not in the cluster");
  const Task& found = cluster_.task(ledger.handle(task));
  if (found.stage == Task::Stage::away || found.node - first_ >= size()) refuse_as("is at none of its nodes");
  if (found.node == in_cluster(to)) refuse_as("is already at that node");
  if (found.stage == Task::Stage::running && !cluster_.setup_.moves.is_preemptive)
    refuse_as("has started; that needs balancing.moves = \"preemptive\"");
  cluster_.move(ledger.handle(task), first_ + to, delay_);
}

}  // namespace gridwright::balancing
