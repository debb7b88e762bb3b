#include <algorithm>
#include <array>
#include <mutex>
#include <queue>

#include <metis.h>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/bisection.hpp>

namespace gridwright {
namespace {

using Sides = std::vector<idx_t>;

/// The vertices of one domain, to be shared between its halves.
struct Part {
  WeightedGraph graph;
  std::vector<double> pull;  ///< How much more a vertex's edges to other domains cost from side 1, in cut edges.
  double load = 0;
  std::array<double, 2> capacity{};

  [[nodiscard]] double share() const { return capacity[0] > 0 ? capacity[0] / (capacity[0] + capacity[1]) : 0; }

  [[nodiscard]] double cost(const Sides& sides) const {
    double sum = 0;
    for (std::size_t vertex = 0; vertex < sides.size(); ++vertex) {
      if (sides[vertex] == 0) continue;
      sum += pull[vertex];
      for (const auto [to, weight] : graph.edges(vertex)) sum += sides[to] == 0 ? weight : 0;
    }
    return sum;
  }

  /// Moves the cheapest vertices off a side until it holds about `most` at the most.
  void drain(Sides& sides, idx_t from, double most) const {
    std::vector<double> gains(sides.size());
    std::priority_queue<std::pair<double, std::int32_t>> best;
    double held = 0;
    for (std::size_t vertex = 0; vertex < sides.size(); ++vertex)
      held += sides[vertex] == from ? graph.load[vertex] : 0;
    for (std::int32_t vertex = 0; vertex < std::ssize(sides) && held > most; ++vertex) {
      if (sides[vertex] != from) continue;
      gains[vertex] = from == 1 ? pull[vertex] : -pull[vertex];
      for (const auto [to, weight] : graph.edges(vertex)) gains[vertex] += sides[to] == from ? -weight : weight;
      best.emplace(gains[vertex], vertex);
    }
    while (!best.empty()) {
      const std::int32_t vertex = best.top().second;
      best.pop();
      if (sides[vertex] != from) continue;
      if (held - most <= graph.load[vertex] / 2) break;
      sides[vertex] = 1 - from;
      held -= graph.load[vertex];
      for (const auto [to, weight] : graph.edges(vertex)) {
        if (sides[to] == from) best.emplace(gains[to] += 2 * weight, to);
      }
    }
  }
};

Sides split_with_metis(const Part& part, idx_t attempts, Random& random) {
  // METIS takes whole weights, whose sums must fit 32 bits.
  constexpr double largest_sum = 1e8;
  const WeightedGraph& graph = part.graph;
  double weight_sum = 1e-30;
  for (const WeightedGraph::Edge& edge : graph.all_edges) weight_sum += edge.weight;
  std::vector<idx_t> first_edge(graph.first_edge.begin(), graph.first_edge.end());
  std::vector<idx_t> ends;
  std::vector<idx_t> weights;
  std::vector<idx_t> loads;
  for (const auto [to, weight] : graph.all_edges) {
    ends.push_back(to);
    weights.push_back(1 + static_cast<idx_t>(weight / weight_sum * largest_sum));
  }
  loads.reserve(graph.size());
  for (const double load : graph.load) loads.push_back(1 + static_cast<idx_t>(load / part.load * largest_sum));

  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = below(INT32_MAX, random);
  options[METIS_OPTION_NCUTS] = attempts;
  // A split may be uneven by a good part of the room to spare, in thousandths.
  const double spare = (part.capacity[0] + part.capacity[1]) / part.load - 1;
  options[METIS_OPTION_UFACTOR] = static_cast<idx_t>(std::clamp(600 * spare, 1.0, 200.0));
  const auto share = static_cast<real_t>(std::clamp(part.share(), 0.001, 0.999));
  std::array<real_t, 2> shares{share, 1 - share};
  Sides sides(graph.size());
  auto size = static_cast<idx_t>(graph.size());
  idx_t constraints = 1;
  idx_t halves = 2;
  idx_t cut = 0;

  // METIS draws from the C library's one random stream, which each call seeds anew.
  static std::mutex metis;
  const std::scoped_lock lock(metis);
  if (METIS_PartGraphRecursive(&size, &constraints, first_edge.data(), ends.data(), loads.data(), nullptr,
                               weights.data(), &halves, shares.data(), nullptr, options.data(), &cut,
                               sides.data()) != METIS_OK) {
    throw std::runtime_error("METIS could not split the graph");
  }
  return sides;
}

/// METIS finds a short cut but knows nothing of the pull, so it competes both ways round with sides grown greedily.
Sides split(const Part& part, bool is_near_top, Trial& trial) {
  constexpr std::size_t fewest_for_metis = 5;
  constexpr std::size_t most_for_attempts = 5000;
  const std::size_t size = part.graph.size();
  std::vector<Sides> rivals{Sides(size, 1), Sides(size, 0)};
  part.drain(rivals[0], 1, part.load * (1 - part.share()));

  part.drain(rivals[1], 0, part.load * part.share());
  if (size >= fewest_for_metis && !part.graph.all_edges.empty() && part.load > 0) {
    Sides sides = split_with_metis(part, is_near_top && size <= most_for_attempts ? 8 : 1, trial.random);
    rivals.push_back(sides);
    for (idx_t& side : sides) side = 1 - side;
    rivals.push_back(std::move(sides));
  }
  for (Sides& sides : rivals) {
    for (const idx_t side : {0, 1}) {
      part.drain(sides, side,
                 std::max(part.capacity.at(side), part.load * (side == 0 ? part.share() : 1 - part.share())));
    }
  }
  return *std::ranges::min_element(rivals, {}, [&](const Sides& sides) { return part.cost(sides); });
}

/// Out of time: cuts the list of vertices as it stands.
void deal(std::span<const std::int32_t> vertices, std::size_t domain, const WeightedGraph& graph,
          const Machine& machine, Assignment& on) {
  const Machine::Domain& whole = machine.domains[domain];
  if (whole.first_half == 0 || whole.capacity == 0) {
    for (const std::int32_t vertex : vertices) on[vertex] = whole.centre;
    return;
  }
  double wanted = 0;
  for (const std::int32_t vertex : vertices) wanted += graph.load[vertex];
  wanted *= machine.domains[whole.first_half].capacity / whole.capacity;
  std::size_t count = 0;
  while (count < vertices.size() && wanted > graph.load[vertices[count]] / 2) wanted -= graph.load[vertices[count++]];
  deal(vertices.first(count), whole.first_half, graph, machine, on);
  deal(vertices.subspan(count), whole.first_half + 1, graph, machine, on);
}

}  // namespace

Assignment bisect_recursively(const WeightedGraph& graph, const Machine& machine, Trial& trial) {
  const std::vector<Machine::Domain>& domains = machine.domains;
  std::vector<std::vector<std::int32_t>> vertices(domains.size());
  vertices.front() = in_order(graph.size());
  std::vector<std::size_t> domain_of(graph.size());
  std::vector<std::int32_t> local(graph.size());
  Assignment on(graph.size(), domains.front().centre);
  for (std::size_t domain = 0; domain < domains.size(); ++domain) {
    const std::size_t half = domains[domain].first_half;
    const std::vector<std::int32_t> own = std::move(vertices[domain]);
    if (half == 0 || own.empty()) continue;
    if (trial.deadline.passed()) {
      deal(own, domain, graph, machine, on);
      continue;
    }
    const std::span<const double> from_first = machine.distance[domains[half].centre];
    const std::span<const double> from_second = machine.distance[domains[half + 1].centre];
    const double across = std::max(from_first[domains[half + 1].centre], machine.nearest);

    Part part{.capacity = {domains[half].capacity, domains[half + 1].capacity}};
    for (std::int32_t at = 0; at < std::ssize(own); ++at) local[own[at]] = at;
    for (const std::int32_t vertex : own) {
      double& pull = part.pull.emplace_back();
      for (const auto [to, weight] : graph.edges(vertex)) {
        if (domain_of[to] == domain) {
          part.graph.all_edges.push_back({local[to], weight});
        } else {
          pull += weight * (from_second[on[to]] - from_first[on[to]]) / across;
        }
      }
      part.graph.first_edge.push_back(part.graph.all_edges.size());
      part.load += part.graph.load.emplace_back(graph.load[vertex]);
    }
    const Sides sides = split(part, domain < 3, trial);
    for (const std::int32_t vertex : own) {
      domain_of[vertex] = half + sides[local[vertex]];
      vertices[domain_of[vertex]].push_back(vertex);
      on[vertex] = domains[domain_of[vertex]].centre;
    }
  }
  return on;
}

}  // namespace gridwright
