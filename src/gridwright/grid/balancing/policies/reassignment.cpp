#include <algorithm>
#include <queue>

#include <gridwright/grid/balancing/policies/reassignment.hpp>

namespace gridwright::balancing {
namespace {

struct Queue {
  NodeId node;
  double cores;
  Seconds backlog;
  std::vector<Row> staying;
  std::vector<Row> taken;

  [[nodiscard]] Seconds wait() const { return backlog / cores; }
};

std::vector<Queue> survey(const View& view, std::size_t most_tasks) {
  std::vector<Queue> queues;
  std::priority_queue<std::pair<Seconds, std::size_t>> longest;
  for (NodeId node = 0; node < view.size(); ++node) {
    if (view.weight(node) == 0) continue;
    Queue queue{node, static_cast<double>(view.node(node).cores), view.running_work(node), view.waiting(node)};
    for (const Row task : queue.staying) queue.backlog += view.estimate(task, node);
    if (!queue.staying.empty()) longest.emplace(queue.wait(), queues.size());
    queues.push_back(std::move(queue));
  }
  for (std::size_t count = 0; count < most_tasks && !longest.empty(); ++count) {
    const std::size_t position = longest.top().second;
    longest.pop();
    Queue& queue = queues[position];
    queue.taken.push_back(queue.staying.back());
    queue.staying.pop_back();
    queue.backlog -= view.estimate(queue.taken.back(), queue.node);
    if (!queue.staying.empty()) longest.emplace(queue.wait(), position);
  }
  return queues;
}

std::int32_t any_below(std::size_t count, Random& random) {
  return static_cast<std::int32_t>(random.between(0, static_cast<std::int64_t>(count) - 1));
}

}  // namespace

Reassignment::Reassignment(const View& view, std::size_t most_tasks) : exchange_time_(view.exchange_time()) {
  std::vector<Queue> queues = survey(view, most_tasks);
  std::ranges::stable_sort(queues, {}, &Queue::wait);
  // Beyond the tasks' own nodes, no more of the emptiest can be of use than there are tasks.
  std::size_t others = 0;
  for (const Queue& queue : queues) {
    if (queue.taken.empty() && ++others > most_tasks) continue;
    for (auto task = queue.taken.rbegin(); task != queue.taken.rend(); ++task)
      tasks_.push_back({*task, static_cast<std::int32_t>(nodes_.size()), view.move_time(*task)});
    nodes_.push_back({queue.node, queue.cores, std::max(queue.backlog, 0.0)});
  }
  describe_tasks(view);
}

void Reassignment::describe_tasks(const View& view) {
  for (std::size_t position = 0; position < size(); ++position) {
    Waiting& task = tasks_[position];
    const std::uint32_t team = view.team(task.row);
    std::int32_t started = 0;
    for (const Host& host : nodes_) started += team == 0 ? 0 : view.started(team, host.id);
    for (const Host& host : nodes_) {
      const std::int32_t elsewhere = started == 0 ? 0 : started - view.started(team, host.id);
      task.lengths.push_back(view.estimate(task.row, host.id) + elsewhere * exchange_time_);
    }
    for (std::size_t other = 0; team != 0 && other < position; ++other) {
      if (view.team(tasks_[other].row) == team) task.earlier_mates.push_back(other);
    }
  }
}

Seconds Reassignment::length(const Genome& genes, std::size_t position, std::int32_t gene) const {
  Seconds time = tasks_[position].lengths[gene];
  for (const std::size_t mate : tasks_[position].earlier_mates) time += genes[mate] != gene ? exchange_time_ : 0;
  return time;
}

Seconds Reassignment::start(std::size_t position, std::int32_t gene, Seconds backlog) const {
  return std::max(backlog / nodes_[gene].cores, gene == tasks_[position].home ? 0 : tasks_[position].move_time);
}

Score Reassignment::score(const Genome& genes) const {
  std::vector<Seconds> backlogs(nodes_.size());
  std::ranges::transform(nodes_, backlogs.begin(), &Host::backlog);
  double total = 0;
  double moves = 0;
  // Tasks that move join a queue behind those that stay.
  for (const bool is_moved : {false, true}) {
    for (std::size_t position = 0; position < size(); ++position) {
      const std::int32_t gene = genes[position];
      if ((gene != tasks_[position].home) != is_moved) continue;
      const Seconds begin = start(position, gene, backlogs[gene]);
      const Seconds time = length(genes, position, gene);
      backlogs[gene] = begin * nodes_[gene].cores + time;
      total += begin + time;
      moves += is_moved ? 1 : 0;
    }
  }
  // A move must gain more than rounding could.
  return {.cost = total * (1 + 1e-9 * moves), .tiebreak = moves};
}

Genome Reassignment::unchanged() const {
  Genome genes(size());
  std::ranges::transform(tasks_, genes.begin(), &Waiting::home);
  return genes;
}

Genome Reassignment::greedy() const {
  Genome genes = unchanged();
  std::vector<Seconds> backlogs(nodes_.size());
  std::ranges::transform(nodes_, backlogs.begin(), &Host::backlog);
  for (std::size_t position = 0; position < size(); ++position) {
    const auto end_at = [&](std::int32_t gene) {
      return start(position, gene, backlogs[gene]) + length(genes, position, gene);
    };
    std::int32_t& best = genes[position];
    Seconds soonest = end_at(best);
    for (std::int32_t gene = 0; gene < std::ssize(nodes_); ++gene) {
      const Seconds end = end_at(gene);
      best = end < soonest ? gene : best;
      soonest = std::min(end, soonest);
    }
    backlogs[best] = start(position, best, backlogs[best]) * nodes_[best].cores + length(genes, position, best);
  }
  return genes;
}

void Reassignment::mutate(Genome& genes, Random& random) const {
  const std::int32_t position = any_below(size(), random);
  const Waiting& task = tasks_[position];
  const double kind = random.uniform();
  if (kind < 0.2) {
    genes[position] = task.home;
  } else if (kind < 0.4) {
    std::swap(genes[position], genes[any_below(size(), random)]);
  } else if (kind < 0.6 && !task.earlier_mates.empty()) {
    genes[position] = genes[task.earlier_mates[any_below(task.earlier_mates.size(), random)]];
  } else {
    genes[position] = any_below(nodes_.size(), random);
    for (const std::size_t mate : task.earlier_mates) genes[mate] = kind < 0.8 ? genes[position] : genes[mate];
  }
}

Genome Reassignment::create(Trial& trial) const {
  Genome genes = unchanged();
  for (std::size_t i = 0; i < size(); ++i) mutate(genes, trial.random);
  return genes;
}

Genome Reassignment::cross(const Genome& better, const Genome& other, Trial& trial) const {
  // All that the other parent puts on one node goes there, which keeps its teams together.
  const std::int32_t node = other[any_below(size(), trial.random)];
  Genome genes = better;
  for (std::size_t i = 0; i < size(); ++i) {
    if (other[i] == node || better[i] == node) genes[i] = other[i];
  }
  mutate(genes, trial.random);
  return genes;
}

Score Reassignment::evaluate(Genome& genes, Trial& trial) const {
  constexpr int local_tries = 8;
  Score best = score(genes);
  Genome changed;
  for (int i = 0; i < local_tries; ++i) {
    changed = genes;
    mutate(changed, trial.random);
    if (const Score found = score(changed); found < best) {
      best = found;
      genes.swap(changed);
    }
  }
  return best;
}

}  // namespace gridwright::balancing
