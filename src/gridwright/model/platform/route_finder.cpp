#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {

bool RouteFinder::find(Endpoint from, Endpoint to, std::vector<LinkId>& links, const LinkFilter& is_down) {
  links.clear();
  return (append(from, to, links, is_down) || from == to) && !(is_down && std::ranges::any_of(links, is_down));
}

const std::vector<LinkId>& RouteFinder::require(Endpoint from, Endpoint to) {
  if (find(from, to, required_)) return required_;
  throw InputError("there is no route from {} to {}; add a route, or links that join them",
                   quote(platform_.node_name(from)), quote(platform_.node_name(to)));
}

bool RouteFinder::append(Endpoint from, Endpoint to, std::vector<LinkId>& links, const LinkFilter& is_down) {
  // Each end climbs to its member of the innermost area that holds both.
  const std::span<const Platform::Area> areas = platform_.areas();
  std::pair first(platform_.nodes()[from].area, platform_.nodes()[from].member);
  std::pair last(platform_.nodes()[to].area, platform_.nodes()[to].member);
  while (first.first != last.first) {
    auto& deeper = areas[first.first].depth >= areas[last.first].depth ? first : last;
    deeper = {areas[deeper.first].parent, areas[deeper.first].member};
  }
  const Platform::Area& area = areas[first.first];
  if (area.wiring) {
    area.wiring->route(first.second, last.second, links);
    return true;
  }

  std::vector<const Platform::Way*> ways;
  const auto listed = area.routes.find({first.second, last.second});
  if (listed != area.routes.end() && !(is_down && std::ranges::any_of(listed->second.links, is_down))) {
    ways.push_back(&listed->second);
  } else if (from != to) {
    ways = shortest_.try_emplace(first.first, area).first->second.find(first.second, last.second, is_down);
  }
  if (ways.empty()) return false;
  for (const Platform::Way* way : ways) {
    if (from != way->from && !append(from, way->from, links, is_down)) return false;
    links.insert(links.end(), way->links.begin(), way->links.end());
    from = way->to;
  }
  return from == to || append(from, to, links, is_down);
}

}  // namespace gridwright
