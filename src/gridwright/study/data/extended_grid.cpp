#include <algorithm>

#include <gridwright/model/platform/widest_routes.hpp>
#include <gridwright/study/data/extended_grid.hpp>

namespace gridwright {
namespace {

IdleRoute idle_route(const Platform& platform, const FlowModel& model, std::span<const LinkId> links) {
  IdleRoute route{.links = links.size()};
  for (const LinkId id : links) {
    const Platform::Link& link = platform.links()[id];
    const double load = link.sharing == LinkSharing::shared ? 1 + model.cross_traffic : 1;
    route.latency += link.latency;
    route.bandwidth = std::min(route.bandwidth, link.bandwidth / load);
  }
  route.bandwidth = std::min(route.bandwidth, model.window / (2 * route.latency)) * model.bandwidth_factor;
  route.latency *= model.latency_factor;
  return route;
}

}  // namespace

void check_connected(const Scope& scenario, const GridSetup& setup, std::span<const Endpoint> endpoints) {
  if (!setup.platform) return;
  // Of very many, each is only checked against the first.
  constexpr std::size_t most_checked_in_pairs = 128;
  RouteFinder routes(*setup.platform);
  try {
    for (const Endpoint one : endpoints.size() > most_checked_in_pairs ? endpoints.first(1) : endpoints) {
      for (const Endpoint other : endpoints) {
        routes.require(one, other);
        routes.require(other, one);
      }
    }
  } catch (const InputError& fault) {
    throw scenario.error("platform", fault.what());
  }
}

std::function<IdleRoutes()> idle_routes_of(const GridSetup& setup) {
  return [platform = setup.platform, model = setup.flow_rules.model, rates = setup.port_rates]() -> IdleRoutes {
    if (!platform) {
      return [rates](Endpoint from, Endpoint to) {
        return from == to || rates.empty() ? IdleRoute() : IdleRoute{0, std::min(rates[from], rates[to]), 1};
      };
    }
    if (model.has_equal_shares) {
      return [platform, model, routes = std::make_shared<WidestRoutes>(*platform)](Endpoint from, Endpoint to) {
        return idle_route(*platform, model, routes->between(from, to));
      };
    }
    return [platform, model, routes = std::make_shared<RouteFinder>(*platform)](Endpoint from, Endpoint to) {
      return from == to ? IdleRoute() : idle_route(*platform, model, routes->require(from, to));
    };
  };
}

}  // namespace gridwright
