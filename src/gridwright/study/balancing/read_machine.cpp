#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/model/platform/route_finder.hpp>
#include <gridwright/study/balancing/read_setup.hpp>
#include <gridwright/study/batch/node_settings.hpp>
#include <gridwright/study/grid/platform_settings.hpp>

namespace gridwright::balancing {
namespace {

void read_nodes(const Scope& scenario, Setup& setup) {
  const std::vector<Scope> entries = scenario.entries("nodes");
  for (const Scope& entry : entries) {
    for (const std::string_view key : split("memory disk gpus gpu_type features bandwidth access", " ")) {
      if (entry.has(key)) throw entry.error(key, "balanced nodes have only cores and a speed; leave it out");
    }
  }
  Cluster cluster;
  add_nodes(entries, cluster);
  for (Node& node : cluster.nodes) {
    setup.nodes.push_back(
        {std::move(node.name), node.size.cores, node.speed, static_cast<Endpoint>(setup.nodes.size())});
  }
}

/// The nodes', and then a service's director's and clients'.
void read_ports(const Scope& settings, Setup& setup) {
  std::vector<double>& rates = setup.network.port_rates;
  const double rate = settings.number_or("bandwidth", forever);
  rates.assign(setup.nodes.size(), rate);
  if (setup.service) {
    setup.service->director = rates.size();
    setup.service->clients = rates.size() + 1;
    rates.insert(rates.end(), {settings.table("service").number_or("bandwidth", rate), forever});
  }
  if (std::ranges::min(rates) == forever) rates.clear();
}

void read_hosts(const Scope& scenario, const Platform& platform, Setup& setup) {
  if (setup.service) {
    const Scope service = scenario.table("balancing").table("service");
    setup.service->director = read_node(service, "director", platform);
    setup.service->clients = read_node(service, "clients", platform);
  }
  for (Endpoint node = 0; node < platform.nodes().size(); ++node) {
    const Platform::Host& host = platform.nodes()[node].host;
    if (host.cores == 0 || (setup.service && (node == setup.service->director || node == setup.service->clients)))
      continue;
    if (host.speed_trace || host.state_trace) {
      throw scenario.error("platform",
                           fmt::format("the host {} has a trace, which balancing does not follow; use [failure]",
                                       quote(platform.node_name(node))));
    }
    setup.nodes.push_back({std::string(platform.node_name(node)), host.cores, host.speed, node});
  }
  for (LinkId link = 0; link < platform.links().size(); ++link) {
    if (!platform.links()[link].state_trace) continue;
    throw scenario.error("platform", fmt::format("the link {} can fail, which balancing does not simulate",
                                                 quote(platform.link_name(link))));
  }
  setup.network.flow_model = flow_models[scenario.table("network").choice<std::size_t>("model")];
}

/// Between every pair; on a large platform, between each node and the first few.
void check_routes(const Scope& scenario, const Setup& setup) {
  constexpr std::size_t most_pairs = 100'000;
  std::vector<Endpoint> ends;
  if (setup.service) ends = {setup.service->director, setup.service->clients};
  for (const NodeSpec& node : setup.nodes) ends.push_back(node.endpoint);
  RouteFinder routes(*setup.network.platform);
  try {
    for (const Endpoint one : std::span(ends).first(std::min(most_pairs / ends.size() + 2, ends.size()))) {
      for (const Endpoint other : ends) {
        routes.require(one, other);
        routes.require(other, one);
      }
    }
  } catch (const InputError& fault) {
    throw scenario.error("platform", fault.what());
  }
}

FailureRules read_node_failures(const Scope& failure) {
  if (!failure.has("uptime") && !failure.has("downtime")) return {};
  return {.cycle = {{Distribution(failure.text("uptime")), Distribution(failure.text("downtime")), 1}},
          .checkpoint = failure.number_or("checkpoint", 0),
          .retries = static_cast<std::int32_t>(failure.integer("retries"))};
}

}  // namespace

void read_machine(const Scope& scenario, Setup& setup, std::vector<std::string>& notices) {
  const Scope settings = scenario.table("balancing");
  setup.network.latency = settings.number("latency");
  setup.network.platform = read_platform(scenario, notices);
  if (setup.network.platform) {
    read_hosts(scenario, *setup.network.platform, setup);
  } else {
    read_nodes(scenario, setup);
  }
  if (setup.nodes.empty())
    throw scenario.error("balancing", "there are no nodes to balance; add, above any table, nodes = [{ count = 16 }]");
  Names names;
  for (const NodeSpec& node : setup.nodes) {
    if (names.find(node.name)) throw scenario.error("nodes", fmt::format("two nodes are named {}", quote(node.name)));
    names.intern(node.name);
  }
  if (setup.network.platform) {
    check_routes(scenario, setup);
  } else {
    read_ports(settings, setup);
  }
  setup.shares_cores = settings.text("sharing") == "fair";
  setup.failure = read_node_failures(scenario.table("failure"));
}

}  // namespace gridwright::balancing
