#include <gridwright/model/platform/cluster.hpp>

namespace gridwright {
namespace {

LinkId link_of(const ClusterWiring& wiring, std::uint32_t cable, bool is_up) {
  return wiring.first_link + (wiring.is_split ? 2 * cable + (is_up ? 0 : 1) : cable);
}

void route_star(const ClusterWiring& wiring, std::uint32_t from, std::uint32_t to, std::vector<LinkId>& links) {
  if (from < wiring.hosts) links.push_back(link_of(wiring, from, true));
  if (wiring.backbone) links.push_back(*wiring.backbone);
  if (to < wiring.hosts && (from != to || wiring.is_split)) links.push_back(link_of(wiring, to, false));
}

/// A place on the way through a fat tree.
class TreeWalk {
 public:
  explicit TreeWalk(const ClusterWiring& wiring) : wiring_(wiring) {}

  [[nodiscard]] std::size_t level() const { return level_; }
  [[nodiscard]] bool is_above_both(std::uint32_t a, std::uint32_t b) const { return a / below_ == b / below_; }

  /// Which child of the switch leads to a host.
  [[nodiscard]] std::uint32_t child_towards(std::uint32_t host) const {
    const std::uint32_t children = wiring_.levels[level_ - 1].children;
    return host / (below_ / children) % children;
  }

  /// Leaves the subtree of `host` by the port that the destination selects (D-mod-k).
  LinkId climb(std::uint32_t host, std::uint32_t destination) {
    const ClusterWiring::Level& level = wiring_.levels[level_++];
    const std::uint32_t ports = level.parents * level.cables;
    const std::uint32_t port = destination / twins_ % ports;
    const LinkId link = link_of(wiring_, cable(host, ports, port), true);
    first_cable_ += wiring_.hosts / below_ * twins_ * ports;
    twin_ += port % level.parents * twins_;
    twins_ *= level.parents;
    below_ *= level.children;
    return link;
  }

  LinkId descend(std::uint32_t host, std::uint32_t which_cable) {
    const ClusterWiring::Level& level = wiring_.levels[--level_];
    const std::uint32_t ports = level.parents * level.cables;
    below_ /= level.children;
    twins_ /= level.parents;
    const std::uint32_t parent = twin_ / twins_;
    twin_ %= twins_;
    first_cable_ -= wiring_.hosts / below_ * twins_ * ports;
    return link_of(wiring_, cable(host, ports, parent + which_cable * level.parents), false);
  }

 private:
  [[nodiscard]] std::uint32_t cable(std::uint32_t host, std::uint32_t ports, std::uint32_t port) const {
    return first_cable_ + (host / below_ * twins_ + twin_) * ports + port;
  }

  const ClusterWiring& wiring_;
  std::size_t level_ = 0;
  std::uint32_t below_ = 1;  ///< Hosts under a switch of this level.
  std::uint32_t twins_ = 1;  ///< Switches of this level above the same hosts.
  std::uint32_t twin_ = 0;
  std::uint32_t first_cable_ = 0;  ///< Of those that lead up from this level.
};

void route_fat_tree(const ClusterWiring& wiring, std::uint32_t from, std::uint32_t to, std::vector<LinkId>& links) {
  // The router stands for the switches at the top.
  const bool has_router = from == wiring.hosts || to == wiring.hosts;
  const std::uint32_t source = from < wiring.hosts ? from : to;
  TreeWalk walk(wiring);
  do {
    const LinkId link = walk.climb(source, to < wiring.hosts ? to : from);
    if (from < wiring.hosts) links.push_back(link);
  } while (walk.level() < wiring.levels.size() && (has_router || !walk.is_above_both(from, to)));

  // SimGrid searches a switch's ports from the one after the port that it last took, and starts again only if none
  // fits.
  std::optional<std::uint32_t> last_port;
  while (to < wiring.hosts && walk.level() > 0) {
    const ClusterWiring::Level& level = wiring.levels[walk.level() - 1];
    const std::uint32_t child = walk.child_towards(to);
    std::uint32_t cable = level.cables;
    if (last_port) cable = *last_port < child ? 0 : (*last_port - child) / level.children + 1;
    if (cable >= level.cables) cable = source % level.cables;
    last_port = cable * level.children + child;
    links.push_back(walk.descend(to, cable));
  }
}

void route_torus(const ClusterWiring& wiring, std::uint32_t from, std::uint32_t to, std::vector<LinkId>& links) {
  // The router stands at the first host.
  std::uint32_t at = from % wiring.hosts;
  std::uint32_t stride = 1;
  const auto count = static_cast<std::uint32_t>(wiring.dimensions.size());
  for (std::uint32_t dimension = 0; dimension < count; ++dimension) {
    const std::uint32_t size = wiring.dimensions[dimension];
    const std::uint32_t goal = to / stride % size;
    std::uint32_t place = at / stride % size;
    const bool is_up =
        (goal > place && goal <= place + size / 2) || (place > size / 2 && (place + size / 2) % size >= goal);
    while (place != goal) {
      const std::uint32_t next_place = (is_up ? place + 1 : place + size - 1) % size;
      const std::uint32_t next = at - place * stride + next_place * stride;
      links.push_back(link_of(wiring, (is_up ? at : next) * count + dimension, is_up));
      at = next;
      place = next_place;
    }
    stride *= size;
  }
}

}  // namespace

double ClusterWiring::implied_hosts() const {
  double product = 1;
  for (const Level& level : levels) product *= level.children;
  for (const std::uint32_t size : dimensions) product *= size;
  return topology == ClusterTopology::star ? hosts : product;
}

double ClusterWiring::cables() const {
  if (topology == ClusterTopology::star) return hosts;
  double count = hosts * static_cast<double>(dimensions.size());
  double nodes = hosts;
  for (const Level& level : levels) {
    count += nodes * level.parents * level.cables;
    nodes = nodes / level.children * level.parents;
  }
  return count;
}

void ClusterWiring::route(std::uint32_t from, std::uint32_t to, std::vector<LinkId>& links) const {
  if (from == to && from == hosts) return;
  if (from == to && first_loopback) return links.push_back(*first_loopback + from);
  if (topology == ClusterTopology::star) return route_star(*this, from, to, links);
  if (topology == ClusterTopology::fat_tree) return route_fat_tree(*this, from, to, links);
  route_torus(*this, from, to, links);
}

}  // namespace gridwright
