#include <algorithm>
#include <set>

#include <gridwright/model/platform/route_finder.hpp>
#include <gridwright/model/platform/sketch.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_hosts = 32;

std::vector<Endpoint> spread_hosts(const Platform& platform) {
  std::vector<Endpoint> all;
  const bool is_small = platform.nodes().size() <= most_hosts;
  for (Endpoint node = 0; node < platform.nodes().size(); ++node) {
    if (is_small || platform.nodes()[node].host.cores > 0) all.push_back(node);
  }
  std::vector<Endpoint> chosen(std::min(all.size(), most_hosts));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
  return chosen;
}

using Edges = std::vector<std::set<std::size_t>>;

/// Adds the links to `vertices`, which has the hosts, and returns which come next to each other on some route.
Edges follow_routes(const Platform& platform, std::span<const Endpoint> hosts, std::vector<SketchVertex>& vertices) {
  Edges edges(vertices.size());
  std::map<LinkId, std::size_t> vertex_of;
  const auto link_vertex = [&](LinkId link) {
    link = std::min(link, platform.reverse(link));
    const auto [found, is_new] = vertex_of.try_emplace(link, vertices.size());
    std::string_view name = platform.link_name(link);
    if (link != platform.reverse(link)) name = name.substr(0, name.rfind('_'));
    if (is_new) vertices.push_back({std::string(name), "link"});
    return found->second;
  };
  RouteFinder routes(platform);
  std::vector<LinkId> links;
  for (std::size_t from = 0; from < hosts.size(); ++from) {
    for (std::size_t to = 0; to < hosts.size(); ++to) {
      if (from == to || !routes.find(hosts[from], hosts[to], links)) continue;
      std::vector<std::size_t> path{from};
      std::ranges::transform(links, std::back_inserter(path), link_vertex);
      path.push_back(to);
      edges.resize(vertices.size());
      for (std::size_t i = 1; i < path.size(); ++i) {
        if (path[i - 1] == path[i]) continue;
        edges[path[i - 1]].insert(path[i]);
        edges[path[i]].insert(path[i - 1]);
      }
    }
  }
  return edges;
}

/// Two neighbours, and as many more as are all next to each other.
std::vector<std::size_t> clique_of(std::size_t first, std::size_t second, const Edges& edges) {
  std::vector<std::size_t> clique{first, second};
  for (const std::size_t other : edges[first]) {
    if (std::ranges::all_of(clique, [&](std::size_t member) { return edges[other].contains(member); }))
      clique.push_back(other);
  }
  return clique;
}

}  // namespace

std::vector<SketchVertex> sketch_of(const Platform& platform) {
  const std::vector<Endpoint> hosts = spread_hosts(platform);
  std::vector<SketchVertex> vertices;
  std::ranges::transform(hosts, std::back_inserter(vertices),
                         [&](Endpoint host) { return SketchVertex{std::string(platform.node_name(host)), "host"}; });
  const Edges edges = follow_routes(platform, hosts, vertices);

  // Links that all lead to each other meet in one place: at a host that is among them, or else at a junction.
  Edges undrawn = edges;
  for (std::size_t vertex = 0; vertex < edges.size(); ++vertex) {
    while (!undrawn[vertex].empty()) {
      const std::vector<std::size_t> clique = clique_of(vertex, *undrawn[vertex].begin(), edges);
      const std::size_t hub = vertex < hosts.size() || clique.size() == 2 ? vertex : vertices.size();
      if (hub == vertices.size()) vertices.push_back({"", "junction"});
      for (const std::size_t member : clique) {
        if (member != hub) vertices[std::max(hub, member)].neighbours.push_back(std::min(hub, member));
        for (const std::size_t other : clique) undrawn[member].erase(other);
      }
    }
  }
  return vertices;
}

}  // namespace gridwright
