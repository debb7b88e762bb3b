#include <algorithm>
#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/model/platform/route_finder.hpp>
#include <gridwright/study/grid/platform_inspection.hpp>

namespace gridwright {
namespace {

Datum describe_zone(const Platform::Area& area) {
  constexpr std::array<std::string_view, 3> topologies{"star", "fat tree", "torus"};
  Datum zone;
  zone.set("name", area.name);
  if (area.wiring) {
    return zone.set("topology", topologies[static_cast<std::size_t>(area.wiring->topology)])
        .set("hosts", area.wiring->hosts);
  }
  return zone.set("routing", area.hops.empty() ? "listed" : "shortest").set("members", area.members);
}

Datum describe_route(const Platform& platform, std::span<const std::string> ends) {
  constexpr std::array<std::string_view, 3> sharings{"shared", "split-duplex", "fat-pipe"};
  if (ends.size() != 2) throw InputError("a route has two ends; write --route FROM,TO");
  RouteFinder routes(platform);
  Datum links = Datum::list();
  Seconds latency = 0;
  double bandwidth = forever;
  for (const LinkId id : routes.require(platform.node_named(ends[0]), platform.node_named(ends[1]))) {
    const Platform::Link& link = platform.links()[id];
    Datum facts;
    facts.set("link", platform.link_name(id)).set("bandwidth", link.bandwidth).set("latency", link.latency);
    links.push_back(facts.set("sharing", sharings[static_cast<std::size_t>(link.sharing)]));
    latency += link.latency;
    bandwidth = std::min(bandwidth, link.bandwidth);
  }
  return Datum().set("route", links).set("route_bandwidth", bandwidth).set("route_latency", latency);
}

}  // namespace

Datum describe_platform(const Platform& platform, std::span<const std::string> ends) {
  std::size_t hosts = 0;
  double cores = 0;
  for (const Platform::Node& node : platform.nodes()) {
    hosts += node.host.cores > 0 ? 1 : 0;
    cores += node.host.cores;
  }
  Datum zones = Datum::list();
  for (const Platform::Area& area : platform.areas().subspan(1)) zones.push_back(describe_zone(area));
  Datum facts;
  facts.set("hosts", hosts).set("host_cores", cores).set("routers", platform.nodes().size() - hosts);
  facts.set("links", platform.links().size()).set("zones", zones);
  return ends.empty() ? facts : facts.merge(describe_route(platform, ends));
}

}  // namespace gridwright
