#include <algorithm>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/refinement.hpp>

namespace gridwright {
namespace {

/// A move's cost and temperature are both in proportion to the distance that it crosses, so the near and the far
/// boundaries of a hierarchy melt and freeze together.
class BoundaryWalk {
 public:
  BoundaryWalk(const WeightedGraph& graph, const Machine& machine, Assignment& on, bool is_finest, Random& random)
      : graph_(graph),
        distance_(machine.distance),
        on_(on),
        random_(random),
        moves_(graph.size()),
        is_listed_(graph.size()) {
    const double mean_load =
        std::accumulate(graph.load.begin(), graph.load.end(), 0.0) / static_cast<double>(on.size());
    for (const WeightedGraph::Edge& edge : graph.all_edges) mean_edge += edge.weight;
    mean_edge /= static_cast<double>(std::max<std::size_t>(graph.all_edges.size(), 1));

    least_rate_ = 0.2 * mean_edge * machine.nearest / (mean_load > 0 ? mean_load : 1);
    rate_.assign(machine.capacity.size(), least_rate_);
    for (const double capacity : machine.capacity) excess_.push_back(-capacity - (is_finest ? 0 : 0.5 * mean_load));
    for (std::int32_t vertex = 0; vertex < std::ssize(on); ++vertex) {
      excess_[on[vertex]] += graph.load[vertex];
      if (std::ranges::any_of(graph.edges(vertex), [&](auto edge) { return on[edge.to] != on[vertex]; })) list(vertex);
    }
  }

  void sweep(double temperature) {
    for (std::size_t at = 0; at < boundary_.size();) {
      const std::int32_t vertex = boundary_[at];
      Move& move = moves_[vertex];
      if (!move.is_current && !plan_move(vertex)) {
        is_listed_[vertex] = 0;
        boundary_[at] = boundary_.back();
        boundary_.pop_back();
        continue;
      }
      ++at;
      const double fines = fine(on_[vertex], -graph_.load[vertex]) + fine(move.to, graph_.load[vertex]);
      if (move.cost + fines < temperature * move.distance * metropolis_draw(random_)) shift(vertex, move.to);
    }
  }

  /// Raises the fines of overloaded processors, which pass their load on. Returns whether there are none.
  bool review(double rise, double fall) {
    for (std::size_t p = 0; p < rate_.size(); ++p) {
      rate_[p] = std::clamp(rate_[p] * (excess_[p] > 0 ? rise : fall), least_rate_, least_rate_ * 1e12);
    }
    return std::ranges::max(excess_) <= 0;
  }

  /// The last resort, which also reaches processors that have no boundary: moves any vertex to where there is room.
  void evict() {
    std::vector<std::int32_t> vertices = boundary_;
    for (const std::int32_t vertex : in_order(on_.size())) vertices.push_back(vertex);
    for (const std::int32_t vertex : vertices) {
      if (excess_[on_[vertex]] <= 0) continue;
      std::pair<double, std::int32_t> best{impossible, on_[vertex]};
      for (std::int32_t p = 0; p < std::ssize(excess_); ++p) {
        if (excess_[p] + graph_.load[vertex] <= 0) best = std::min(best, {cost_of(vertex, p), p});
      }
      shift(vertex, best.second);
    }
  }

  double mean_edge = 0;

 private:
  struct Move {
    float cost = 0;
    float distance = 0;
    std::int32_t to = 0;
    bool is_current = false;  ///< Never for a vertex that has several processors to choose from.
  };

  [[nodiscard]] double fine(std::int32_t processor, double load) const {
    const double excess = excess_[processor];
    return rate_[processor] * (std::max(excess + load, 0.0) - std::max(excess, 0.0));
  }

  [[nodiscard]] double cost_of(std::int32_t vertex, std::int32_t to) const {
    const std::span<const double> before = distance_[on_[vertex]];
    const std::span<const double> after = distance_[to];
    double cost = 0;
    for (const auto [other, weight] : graph_.edges(vertex)) cost += weight * (after[on_[other]] - before[on_[other]]);
    return cost;
  }

  /// False if the vertex is no longer on a boundary.
  bool plan_move(std::int32_t vertex) {
    const std::int32_t from = on_[vertex];
    std::int32_t to = from;
    std::size_t choices = 0;
    for (const WeightedGraph::Edge& edge : graph_.edges(vertex)) {
      const std::int32_t there = on_[edge.to];
      if (there == from || there == to) continue;
      ++choices;
      if (choices == 1 || below(choices, random_) == 0) to = there;
    }
    if (choices == 0) return false;
    moves_[vertex] = {static_cast<float>(cost_of(vertex, to)), static_cast<float>(distance_[from][to]), to,
                      choices == 1};
    return true;
  }

  void list(std::int32_t vertex) {
    moves_[vertex].is_current = false;
    if (std::exchange(is_listed_[vertex], 1) == 0) boundary_.push_back(vertex);
  }

  void shift(std::int32_t vertex, std::int32_t to) {
    excess_[on_[vertex]] -= graph_.load[vertex];
    excess_[on_[vertex] = to] += graph_.load[vertex];
    list(vertex);
    for (const WeightedGraph::Edge& edge : graph_.edges(vertex)) list(edge.to);
  }

  const WeightedGraph& graph_;
  const Matrix& distance_;
  Assignment& on_;
  Random& random_;
  std::vector<Move> moves_;
  std::vector<char> is_listed_;
  std::vector<std::int32_t> boundary_;
  std::vector<double> excess_;
  std::vector<double> rate_;
  double least_rate_;
};

}  // namespace

void refine(const WeightedGraph& graph, const Machine& machine, Assignment& on, const Refinement& plan, Trial& trial) {
  constexpr int most_balancing_sweeps = 40;
  if (!plan.is_finest && trial.deadline.passed()) return;
  BoundaryWalk walk(graph, machine, on, plan.is_finest, trial.random);
  const Deadline clock = trial.deadline.share(0.5);
  for (double sweep = 1, progress = clock.progress(); progress < 1; ++sweep) {
    walk.sweep(walk.mean_edge * plan.temperature * geometric(1, 0.25, progress));
    walk.review(1.3, 0.9);
    progress = std::max(sweep / static_cast<double>(plan.sweeps), clock.progress());
  }
  if (!plan.is_finest) return;
  for (int sweep = 0; sweep < most_balancing_sweeps && !trial.deadline.passed(); ++sweep) {
    walk.sweep(walk.mean_edge * 0.05);
    if (walk.review(1.5, 1) && sweep > 1) return;
  }
  walk.evict();
}

}  // namespace gridwright
