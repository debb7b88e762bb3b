#include <tuple>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/weighted_graph.hpp>

namespace gridwright {
namespace {

/// Each vertex's partner, or itself.
std::vector<std::int32_t> match(const WeightedGraph& graph, const std::vector<std::int32_t>& kind, double most_load,
                                Random& random) {
  std::vector<std::int32_t> partner(graph.size(), -1);
  const double least_load = most_load / 1e6;
  for (const std::int32_t vertex : shuffled(graph.size(), random)) {
    if (partner[vertex] >= 0) continue;
    std::int32_t chosen = vertex;
    double best = 0;
    for (const auto [to, weight] : graph.edges(vertex)) {
      if (partner[to] >= 0 || kind[to] != kind[vertex] || graph.load[vertex] + graph.load[to] > most_load) continue;
      const double rating = weight * random.uniform(1, 1.2) * weight / (graph.load[to] + least_load);
      if (rating > best) std::tie(best, chosen) = std::pair(rating, to);
    }
    partner[partner[vertex] = chosen] = vertex;
  }
  return partner;
}

}  // namespace

WeightedGraph::WeightedGraph(const ModuleGraph& graph) : first_edge(graph.first_link) {
  for (const std::vector<Need>& needs : graph.needs) {
    load.push_back(!needs.empty() && needs.front().resource == 0 ? needs.front().amount
                                                                 : (graph.capacity.empty() ? 1 : 0));
  }
  double mean = 0;
  for (const Link& link : graph.all_links) mean += (link.out + link.in) / static_cast<double>(graph.all_links.size());
  for (const Link& link : graph.all_links)
    all_edges.push_back({link.other, static_cast<float>((link.out + link.in) / mean)});
}

Coarsening coarsen(const WeightedGraph& fine, const std::vector<std::int32_t>& kind, double most_load, Random& random) {
  const std::vector<std::int32_t> partner = match(fine, kind, most_load, random);
  Coarsening level{.coarse_of = std::vector<std::int32_t>(fine.size())};
  WeightedGraph& coarse = level.graph;
  for (std::int32_t vertex = 0; vertex < std::ssize(partner); ++vertex) {
    if (partner[vertex] < vertex) continue;
    level.coarse_of[vertex] = level.coarse_of[partner[vertex]] = static_cast<std::int32_t>(coarse.size());
    coarse.load.push_back(fine.load[vertex] + (partner[vertex] == vertex ? 0 : fine.load[partner[vertex]]));
  }
  coarse.all_edges.reserve(fine.all_edges.size());
  std::vector<std::size_t> end_after(coarse.size());  // One past the last edge to each vertex.
  const auto add_edges = [&](std::int32_t vertex) {
    for (const auto [to, weight] : fine.edges(vertex)) {
      const std::int32_t other = level.coarse_of[to];
      if (other == level.coarse_of[vertex]) continue;
      if (end_after[other] > coarse.first_edge.back()) {
        coarse.all_edges[end_after[other] - 1].weight += weight;
      } else {
        coarse.all_edges.push_back({other, weight});
        end_after[other] = coarse.all_edges.size();
      }
    }
  };
  for (std::int32_t vertex = 0; vertex < std::ssize(partner); ++vertex) {
    if (partner[vertex] < vertex) continue;
    add_edges(vertex);
    if (partner[vertex] != vertex) add_edges(partner[vertex]);
    coarse.first_edge.push_back(coarse.all_edges.size());
  }
  return level;
}

}  // namespace gridwright
