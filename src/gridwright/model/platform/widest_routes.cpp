#include <algorithm>
#include <queue>

#include <gridwright/model/platform/widest_routes.hpp>

namespace gridwright {

WidestRoutes::WidestRoutes(const Platform& platform) : platform_(platform), own_routes_(platform) {
  const Platform::Area& root = platform.areas().front();
  if (platform.areas().size() > 1 || !root.routes.empty()) return;
  hops_from_.resize(platform.nodes().size());
  for (const Platform::Way& hop : root.hops) hops_from_[hop.from].push_back(&hop);
}

double WidestRoutes::width(Hop hop) const {
  double narrowest = forever;
  for (const LinkId link : hop->links) narrowest = std::min(narrowest, platform_.links()[link].bandwidth);
  return narrowest;
}

std::vector<double> WidestRoutes::widths_from(Endpoint source) const {
  std::vector<double> widths(hops_from_.size());
  std::priority_queue<std::pair<double, Endpoint>> open;
  for (open.emplace(widths[source] = forever, source); !open.empty();) {
    const auto [reached, node] = open.top();
    open.pop();
    if (reached < widths[node]) continue;
    for (const Hop hop : hops_from_[node]) {
      const double through = std::min(reached, width(hop));
      if (through > widths[hop->to]) open.emplace(widths[hop->to] = through, hop->to);
    }
  }
  return widths;
}

std::vector<WidestRoutes::Hop> WidestRoutes::tree_from(Endpoint source, double least_width) const {
  std::vector<Hop> tree(hops_from_.size());
  std::vector<std::pair<double, double>> lengths(tree.size(), {forever, 0});  // In hops, then in seconds a byte.
  lengths[source] = {0, 0};
  std::vector<Endpoint> order{source};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const auto [hops, slowness] = lengths[order[next]];
    for (const Hop hop : hops_from_[order[next]]) {
      const std::pair length(hops + 1, slowness + 1 / width(hop));
      if (width(hop) < least_width || !(length < lengths[hop->to])) continue;
      if (tree[hop->to] == nullptr) order.push_back(hop->to);
      tree[hop->to] = hop;
      lengths[hop->to] = length;
    }
  }
  return tree;
}

const std::vector<LinkId>& WidestRoutes::between(Endpoint from, Endpoint to) {
  const auto [known, is_new] = routes_.try_emplace(std::uint64_t{from} << 32 | to);
  std::vector<LinkId>& route = known->second;
  if (!is_new || from == to) return route;
  if (hops_from_.empty()) {
    if (!own_routes_.find(from, to, route)) route.clear();
    return route;
  }
  std::vector<double>& widths = widths_[from];
  if (widths.empty()) widths = widths_from(from);
  std::vector<Hop>& tree = trees_[{from, widths[to]}];
  if (tree.empty()) tree = tree_from(from, widths[to]);
  for (Hop hop = tree[to]; hop != nullptr; hop = tree[hop->from]) {
    route.insert(route.begin(), hop->links.begin(), hop->links.end());
  }
  return route;
}

}  // namespace gridwright
