#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/platform/platform.hpp>

namespace gridwright {
namespace {

constexpr std::uint32_t deepest_area = 100;

void add_name(Names& names, std::string_view name, std::string_view kind, std::size_t most) {
  if (name.empty()) throw InputError("a {} needs a name", kind);
  const std::size_t before = names.size();
  if (before > most) throw InputError("a platform may have at most {}", format_count(most, kind));
  if (names.intern(name) < before) throw InputError("there already is a {} named {}", kind, quote(name));
}

}  // namespace

Platform::AreaId Platform::add_area(std::string_view name, AreaId parent, Ties ties) {
  const std::uint32_t depth = areas_[parent].depth + 1;
  if (depth > deepest_area) throw InputError("zones may be nested at most {} deep", deepest_area);
  const std::uint32_t member = areas_[parent].members++;
  areas_.push_back({std::string(name), parent, member, depth, 0, ties});
  return areas_.size() - 1;
}

Endpoint Platform::add_node(std::string_view name, AreaId area, Host host) {
  add_name(node_names_, name, "node", most_nodes);
  nodes_.push_back({std::move(host), area, areas_[area].members++});
  return nodes_.size() - 1;
}

LinkId Platform::add_link(std::string_view name, Link link) {
  if (link.bandwidth < least_bandwidth)
    throw InputError("link {} needs a bandwidth of at least {} B/s", quote(name), least_bandwidth);
  const auto first = static_cast<LinkId>(links_.size());
  const bool is_split = link.sharing == LinkSharing::split_duplex;
  if (is_split) {
    add_name(link_names_, fmt::format("{}_UP", name), "link", most_links);
    links_.push_back(link);
    link.is_down_half = true;
  }
  add_name(link_names_, is_split ? fmt::format("{}_DOWN", name) : name, "link", most_links);
  links_.push_back(std::move(link));
  return first;
}

Endpoint Platform::add_cluster(Cluster cluster, AreaId parent) {
  ClusterWiring& wiring = cluster.wiring;
  wiring.hosts = cluster.numbers.size();
  wiring.is_split = cluster.link.sharing == LinkSharing::split_duplex;
  if (wiring.implied_hosts() != wiring.hosts || wiring.hosts == 0) {
    throw InputError("cluster {} has {}, but its topology is for {}", quote(cluster.name),
                     format_count(wiring.hosts, "host"), format_number(wiring.implied_hosts()));
  }
  if (wiring.cables() * (wiring.is_split ? 2 : 1) > static_cast<double>(most_links - links_.size())) {
    throw InputError("with cluster {} the platform would have more than {}", quote(cluster.name),
                     format_count(most_links, "link"));
  }
  const bool is_star = wiring.topology == ClusterTopology::star;
  if (cluster.backbone && !is_star) throw InputError("only a star has a backbone, and {} is none", quote(cluster.name));

  const AreaId area = add_area(cluster.name, parent);
  for (const std::uint32_t number : cluster.numbers) {
    add_node(fmt::format("{}{}{}", cluster.prefix, number, cluster.suffix), area, cluster.host);
  }
  wiring.first_link = links_.size();
  const auto cables = static_cast<std::uint32_t>(wiring.cables());
  for (std::uint32_t cable = 0; cable < cables; ++cable) {
    add_link(fmt::format("{}_link_{}", cluster.name, is_star ? cluster.numbers[cable] : cable), cluster.link);
  }
  if (cluster.backbone) wiring.backbone = add_link(cluster.name + "_backbone", *cluster.backbone);
  if (cluster.loopback) {
    wiring.first_loopback = links_.size();
    for (const std::uint32_t number : cluster.numbers) {
      add_link(fmt::format("{}_link_{}_loopback", cluster.name, number), *cluster.loopback);
    }
  }
  areas_[area].wiring = std::move(wiring);
  return add_node(cluster.router, area, {});
}

void Platform::add_way(AreaId area, WayKind kind, Endpoint from, Endpoint to, std::vector<LinkId> links,
                       bool is_symmetric) {
  const auto ends = [&] { return fmt::format("from {} to {}", quote(node_name(from)), quote(node_name(to))); };
  if (links.empty()) throw InputError("the route {} has no links", ends());
  const Way way{from, to, member_of(area, from), member_of(area, to), links};
  const bool is_loop = way.from_member == way.to_member;
  if (is_loop && nodes_[from].area != area) {
    throw InputError("the way {} lies within {}, which has routes of its own", ends(),
                     quote(areas_[nodes_[from].area].name));
  }
  if (kind == WayKind::hop && !is_loop) {
    areas_[area].hops.push_back(way);
  } else if (!areas_[area].routes.try_emplace({way.from_member, way.to_member}, way).second) {
    throw InputError("there already is a route {}; a route also leads back unless it is marked as not symmetric",
                     ends());
  }
  if (!is_symmetric || is_loop) return;
  std::ranges::reverse(links);
  for (LinkId& link : links) link = reverse(link);
  add_way(area, kind, way.to, way.from, std::move(links), false);
}

std::optional<Endpoint> Platform::find_node(std::string_view name) const {
  const NameId id = node_names_.find(name).value_or(0);
  return id == 0 ? std::nullopt : std::optional(id - 1);
}

Endpoint Platform::node_named(std::string_view name) const {
  if (const std::optional<Endpoint> node = find_node(name)) return *node;
  throw InputError("unknown host {}; {}", quote(name), suggest(name, node_names_.all()));
}

LinkId Platform::link_named(std::string_view name) const {
  if (const NameId id = link_names_.find(name).value_or(0)) return id - 1;
  if (const NameId id = link_names_.find(fmt::format("{}_UP", name)).value_or(0)) return id - 1;
  throw InputError("unknown link {}; {}", quote(name), suggest(name, link_names_.all()));
}

LinkId Platform::reverse(LinkId link) const {
  if (links_[link].sharing != LinkSharing::split_duplex) return link;
  return links_[link].is_down_half ? link - 1 : link + 1;
}

std::optional<Platform::AreaId> Platform::holder(AreaId area, Endpoint node) const {
  AreaId inner = nodes_[node].area;
  if (inner == area) return area;
  while (areas_[inner].depth > areas_[area].depth + 1) inner = areas_[inner].parent;
  return inner != root && areas_[inner].parent == area ? std::optional(inner) : std::nullopt;
}

std::uint32_t Platform::member_of(AreaId area, Endpoint node) const {
  const std::optional<AreaId> inner = holder(area, node);
  if (!inner) throw InputError("{} is not in zone {}", quote(node_name(node)), quote(areas_[area].name));
  return *inner == area ? nodes_[node].member : areas_[*inner].member;
}

}  // namespace gridwright
