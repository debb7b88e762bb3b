#include <algorithm>
#include <tuple>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/workflow/methods.hpp>

namespace gridwright {
namespace {

/// A schedule in which each processor runs its tasks in one common order, each as early as it can.
struct Sequence {
  Sequence(const TaskGraph& tasks, const Genome& genes)
      : graph(&tasks),
        on(genes.begin(), genes.begin() + std::ssize(genes) / 2),
        order(genes.begin() + std::ssize(on), genes.end()),
        start(on.size()),
        end(on.size()),
        cause(on.size()) {
    retime(0, impossible);
  }

  /// Works out the times from a position in the order. False, and left half done, if a task ends after `limit`.
  bool retime(std::size_t first, double limit) {
    const Workflow& workflow = graph->workflow();
    last_on.assign(graph->processors(), -1);
    for (std::size_t at = 0; at < first; ++at) last_on[on[order[at]]] = order[at];
    for (std::size_t at = first; at < order.size(); ++at) {
      const std::int32_t task = order[at];
      cause[task] = std::exchange(last_on[on[task]], task);
      double ready = cause[task] < 0 ? 0 : end[cause[task]];
      for (const auto& [parent, volume] : graph->before(task)) {
        const double arrival = end[parent] + workflow.transfer_time(volume, on[parent], on[task]);
        if (arrival > ready) std::tie(ready, cause[task]) = std::pair(arrival, parent);
      }
      start[task] = ready;
      end[task] = ready + workflow.execution[task][on[task]];
      if (end[task] > limit) return false;
    }
    score = {};
    for (const std::int32_t task : last_on) {
      if (task < 0) continue;
      if (end[task] >= score.cost) std::tie(score.cost, last) = std::pair(end[task], task);
      score.tiebreak += end[task] * end[task];
    }
    return true;
  }

  [[nodiscard]] std::size_t position(std::int32_t task) const { return std::ranges::find(order, task) - order.begin(); }

  const TaskGraph* graph;
  Assignment on;
  TaskOrder order;
  std::vector<double> start;
  std::vector<double> end;
  std::vector<std::int32_t> cause;  ///< The task that each one waits for last, or -1.
  std::vector<std::int32_t> last_on;
  std::int32_t last = 0;
  Score score;
};

/// Moves a task anywhere between its parents and its children. Returns the first position that changed.
std::size_t reorder(Sequence& sequence, std::int32_t task, Random& random) {
  std::vector<char> is_tied(sequence.order.size());
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    for (const TaskGraph::Dependency& other : sequence.graph->before(task, direction)) is_tied[other.task] = 1;
  }
  TaskOrder& order = sequence.order;
  const std::size_t from = sequence.position(task);
  std::size_t low = from;
  std::size_t high = from;
  while (low > 0 && is_tied[order[low - 1]] == 0) --low;
  while (high + 1 < order.size() && is_tied[order[high + 1]] == 0) ++high;
  const std::size_t to = low + below(high - low + 1, random);
  order.erase(order.begin() + static_cast<std::ptrdiff_t>(from));
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(to), task);
  return std::min(from, to);
}

/// Changes one task's place, or trades its processor with a task that runs about then.
std::size_t change(Sequence& sequence, std::int32_t task, Random& random) {
  const std::size_t size = sequence.order.size();
  const std::size_t at = sequence.position(task);
  const double kind = random.uniform();
  if (kind < 0.5) {
    const std::size_t reach = random.chance(0.5) ? 4 * sequence.graph->processors() : size;
    const std::size_t low = at - std::min(at, reach);
    const std::size_t near = low + below(std::min(size, at + reach) - low, random);
    std::swap(sequence.on[task], sequence.on[sequence.order[near]]);
    return std::min(at, near);
  }
  if (kind < 0.85) sequence.on[task] = below(sequence.graph->processors(), random);
  return kind < 0.7 ? at : reorder(sequence, task, random);
}

void climb(Sequence& best, Trial& trial) {
  constexpr std::size_t most_work = 400'000;
  const std::size_t work = best.on.size() + best.graph->workflow().edges.size();
  const std::size_t steps = std::clamp<std::size_t>(most_work / work, 20, 20 * best.on.size() + 20);
  Sequence next = best;
  TaskOrder critical;
  for (std::size_t step = 0; step < steps && !trial.deadline.passed(); ++step) {
    if (critical.empty()) {
      for (std::int32_t task = best.last; task >= 0; task = best.cause[task]) critical.push_back(task);
    }
    const std::int32_t task =
        trial.random.chance(0.7) ? critical[below(critical.size(), trial.random)] : below(best.on.size(), trial.random);
    if (next.retime(change(next, task, trial.random), best.score.cost) && next.score <= best.score) {
      best = next;
      critical.clear();
    } else {
      next = best;
    }
  }
}

}  // namespace

Genome ScheduleSearch::encode(const Placement& schedule) const {
  Genome genes = schedule.assignment;
  for (const std::int32_t task : graph_.order_of(schedule)) genes.push_back(task);
  return genes;
}

Placement ScheduleSearch::decode(const Genome& genes) const {
  Sequence sequence(graph_, genes);
  return {std::move(sequence.on), std::move(sequence.start), sequence.score.cost};
}

/// HEFT with blurred ranks, forward or backward in time.
Genome ScheduleSearch::create(Trial& trial) const {
  const Direction direction = trial.random.chance(0.5) ? Direction::forward : Direction::backward;
  std::vector<double> priority = direction == Direction::forward ? ranks_ : graph_.longest_paths(Direction::forward);
  const double blur = geometric(0.003, 0.5, trial.random.uniform());
  for (double& rank : priority) rank *= trial.random.uniform(1 - blur, 1 + blur);
  const Placement pass = graph_.insert(graph_.order_by(priority, direction), Assignment(graph_.size(), any_processor),
                                       trial.deadline, direction);
  if (direction == Direction::forward) return encode(pass);
  return encode(graph_.insert(graph_.order_of(pass, Direction::forward, true), pass.assignment, trial.deadline));
}

/// The child starts like one parent and goes on in the other's order. Some tasks choose their processors anew.
Genome ScheduleSearch::cross(const Genome& better, const Genome& other, Trial& trial) const {
  const std::size_t size = graph_.size();
  const bool is_turned = trial.random.chance(0.5);
  const std::size_t cut = below(size + 1, trial.random);
  const double freedom =
      trial.random.chance(0.3) ? 1 : geometric(1 / static_cast<double>(size), 0.5, trial.random.uniform());
  Assignment on(size, any_processor);
  std::vector<char> is_taken(size);
  TaskOrder order;
  const auto inherit = [&](const Genome& parent, std::size_t count, double chance_of_freedom) {
    for (const std::int32_t task : std::span(parent).subspan(size, count)) {
      if (std::exchange(is_taken[task], 1) != 0) continue;
      order.push_back(task);
      if (!trial.random.chance(chance_of_freedom)) on[task] = parent[task];
    }
  };
  inherit(is_turned ? other : better, cut, 0);
  inherit(is_turned ? better : other, size, freedom);
  return encode(graph_.insert(order, std::move(on), trial.deadline));
}

/// Pushing every task as late as it can go and then as early closes gaps, and never lengthens a schedule.
Score ScheduleSearch::evaluate(Genome& genes, Trial& trial) const {
  Placement schedule = decode(genes);
  for (const Direction direction : {Direction::backward, Direction::forward}) {
    if (direction == Direction::backward && trial.deadline.passed()) break;
    schedule =
        graph_.insert(graph_.order_of(schedule, direction, true), schedule.assignment, trial.deadline, direction);
  }
  Sequence sequence(graph_, encode(schedule));
  climb(sequence, trial);
  genes = encode({sequence.on, sequence.start});
  return Sequence(graph_, genes).score;
}

}  // namespace gridwright
