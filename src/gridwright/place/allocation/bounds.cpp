#include <algorithm>
#include <cmath>

#include <gridwright/place/allocation/bounds.hpp>
#include <gridwright/place/allocation/quadratic.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/independent/machine_weights.hpp>

namespace gridwright {
namespace {

/// The dual of the linear relaxation. Each link's costs are shifted onto its two nodes (the MPLP step of Globerson and
/// Jaakkola), and each limit has a price. Whatever the shifts and prices, the nodes' cheapest choices add up to a
/// bound.
class DualAscent {
 public:
  explicit DualAscent(const ModuleGraph& graph)
      : graph_(graph),
        beliefs_(graph.size(), graph.processors),
        shifted_(graph.all_links.size(), graph.processors),
        prices_(graph.capacity.rows(), graph.processors),
        least_(2, graph.processors) {
    for (std::size_t node = 0; node < graph.size(); ++node) {
      for (std::size_t p = 0; p < graph.processors; ++p) {
        beliefs_[node][p] = std::min(graph.execution_cost(node, p), graph.prohibitive);
      }
    }
  }

  void shift_links() {
    std::size_t row = 0;
    for (std::int32_t node = 0; std::cmp_less(node, graph_.size()); ++node) {
      for (const Link& link : graph_.links(node)) {
        if (link.other < node) continue;
        shift(link, {beliefs_[node], beliefs_[link.other]}, row);
        row += 2;
      }
    }
  }

  /// The bound, before the prices take a step of the given share of a typical node's cost.
  double reprice(double step) {
    Matrix held(prices_.rows(), graph_.processors);
    double bound = 0;
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      const auto cheapest = std::ranges::min_element(beliefs_[node]);
      bound += *cheapest;
      graph_.hold(node, cheapest - beliefs_[node].begin(), held);
    }
    const auto nodes = static_cast<double>(graph_.size());
    const double typical_cost = std::max(bound / nodes, graph_.prohibitive / 1000);
    Matrix rise = held;
    for (std::size_t resource = 0; resource < held.rows(); ++resource) {
      for (std::size_t p = 0; p < graph_.processors; ++p) {
        const double capacity = graph_.capacity[resource][p];
        double& price = prices_[resource][p];
        if (price > 0) bound -= price * capacity;
        const double overload = capacity > 0 ? std::min(held[resource][p] / capacity - 1, 1.0) : 0;
        rise[resource][p] = std::max(-price, step * overload * typical_cost / graph_.mean_need[resource]);
        price += rise[resource][p];
      }
    }
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      for (const auto& [resource, amount] : graph_.needs[node]) {
        for (std::size_t p = 0; p < graph_.processors; ++p) beliefs_[node][p] += amount * rise[resource][p];
      }
    }
    return bound;
  }

 private:
  void shift(const Link& link, std::array<std::span<double>, 2> ends, std::size_t row) {
    const std::size_t count = graph_.processors;
    for (std::size_t end = 0; end < 2; ++end) {
      for (std::size_t p = 0; p < count; ++p) ends[end][p] -= shifted_[row + end][p];
      std::ranges::fill(least_[end], impossible);
    }
    for (std::size_t p = 0; p < count; ++p) {
      for (std::size_t q = 0; q < count; ++q) {
        least_[0][q] = std::min(least_[0][q], graph_.finite_cost(link, q, p) + ends[1][p]);
        least_[1][q] = std::min(least_[1][q], graph_.finite_cost(link, p, q) + ends[0][p]);
      }
    }
    for (std::size_t end = 0; end < 2; ++end) {
      for (std::size_t p = 0; p < count; ++p)
        ends[end][p] += shifted_[row + end][p] = (least_[end][p] - ends[end][p]) / 2;
    }
  }

  const ModuleGraph& graph_;
  Matrix beliefs_;
  Matrix shifted_;  ///< Two rows for each link.
  Matrix prices_;
  Matrix least_;
};

double dual_bound(const ModuleGraph& graph, const Deadline& deadline) {
  constexpr std::size_t most_work = 30'000'000;
  constexpr std::size_t most_rounds = 300;
  const std::size_t work = (graph.all_links.size() * graph.processors + 4 * graph.size()) * graph.processors;
  const std::size_t rounds = std::min(most_work / work, most_rounds);
  if (rounds < 2) return 0;
  DualAscent dual(graph);
  double best = 0;
  for (std::size_t round = 0; round < rounds && !deadline.passed(); ++round) {
    dual.shift_links();
    best = std::max(best, dual.reprice(1 / (4 + static_cast<double>(round))));
  }
  return best;
}

/// How many links must join different processors: a connected part has at least one less than the processors it needs.
double fewest_cut_links(const ModuleGraph& graph) {
  if (graph.capacity.empty()) return 0;
  const double capacity = std::ranges::max(graph.capacity[0]);
  std::vector<char> is_seen(graph.size());
  double cuts = 0;
  for (std::size_t root = 0; root < graph.size(); ++root) {
    if (std::exchange(is_seen[root], 1) != 0) continue;
    double need = 0;
    for (std::vector<std::size_t> open{root}; !open.empty();) {
      const std::size_t node = open.back();
      open.pop_back();
      if (!graph.needs[node].empty() && graph.needs[node].front().resource == 0)
        need += graph.needs[node].front().amount;
      for (const Link& link : graph.links(node)) {
        if (std::exchange(is_seen[link.other], 1) == 0) open.push_back(link.other);
      }
    }
    if (need > capacity) cuts += std::ceil(need / capacity * (1 - 1e-9)) - 1;
  }
  return cuts;
}

/// Every node and link at its cheapest, and the lightest links cut.
double counting_bound(const ModuleGraph& graph) {
  double nearest = impossible;
  double nearest_other = impossible;
  for (std::size_t p = 0; p < graph.processors; ++p) {
    for (std::size_t q = 0; q < graph.processors; ++q) {
      nearest = std::min(nearest, graph.finite_distance[p][q]);
      if (p != q) nearest_other = std::min(nearest_other, graph.finite_distance[p][q]);
    }
  }
  std::vector<double> volumes;
  double bound = 0;
  for (std::int32_t node = 0; std::cmp_less(node, graph.size()); ++node) {
    if (!graph.execution.empty()) bound += std::ranges::min(graph.execution[node]);
    for (const Link& link : graph.links(node)) {
      if (link.other > node) volumes.push_back(link.out + link.in);
    }
  }
  std::ranges::sort(volumes);
  const double cuts = graph.processors > 1 ? fewest_cut_links(graph) : 0;
  for (std::size_t i = 0; i < volumes.size(); ++i)
    bound += volumes[i] * (static_cast<double>(i) < cuts ? nearest_other : nearest);
  return bound;
}

}  // namespace

double allocation_bound(const ModuleGraph& graph, const Deadline& deadline) {
  double bound = counting_bound(graph);
  bound =
      std::max(bound, Quadratic::describes(graph) ? quadratic_bound(Quadratic(graph)) : dual_bound(graph, deadline));
  if (graph.objective == Objective::bottleneck) {
    bound /= static_cast<double>(graph.processors);
    if (!graph.execution.empty()) bound = std::max(bound, weigh_machines(graph.execution, deadline).bound);
  }
  return rounded_bound(graph, bound);
}

double rounded_bound(const ModuleGraph& graph, double bound) {
  const double safe = std::max(0.0, bound * (1 - 1e-10));
  return graph.has_whole_costs ? std::max(0.0, std::ceil(safe - 1e-6)) : safe;
}

}  // namespace gridwright
