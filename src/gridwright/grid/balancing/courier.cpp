#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/engine/network/flow_network.hpp>
#include <gridwright/engine/network/ports.hpp>
#include <gridwright/grid/balancing/courier.hpp>

namespace gridwright::balancing {

Courier::Courier(Engine& engine, const Setup& setup) : engine_(engine), setup_(setup) {
  const NetworkSetup& network = setup.network;
  if (network.platform) {
    network_ = std::make_unique<FlowNetwork>(engine, *network.platform,
                                             FlowRules{.model = network.flow_model, .load_intervals = 0});
  } else if (!network.port_rates.empty()) {
    network_ = std::make_unique<Ports>(engine, network.port_rates);
  }
  if (network_) usual_rate_ = network_->probe(setup.nodes.front().endpoint, setup.nodes.back().endpoint);
}

void Courier::send(Seconds delay, std::initializer_list<Hop> hops, Callback arrived, std::uint64_t tag) {
  delay += setup_.network.latency * static_cast<double>(hops.size());
  if (!network_ || hops.size() == 0) {
    if (delay == 0) return arrived(tag);
    engine_.schedule(engine_.now() + delay, Phase::normal, arrived, tag);
    return;
  }
  Journey journey{.arrived = arrived, .tag = tag};
  const std::vector<double>& rates = setup_.network.port_rates;
  for (Hop hop : hops) {
    // A switch stands between unequal ports, so that a slow server does not hold up a fast director.
    if (setup_.service && !rates.empty() && rates[hop.from] != rates[hop.to] &&
        std::max(rates[hop.from], rates[hop.to]) < forever) {
      journey.hops[journey.count++] = {hop.from, setup_.service->clients, hop.bytes};
      hop.from = setup_.service->clients;
    }
    journey.hops[journey.count++] = hop;
  }
  engine_.schedule(engine_.now() + delay, Phase::normal, Callback::to<&Courier::go_on>(this), journeys_.add(journey));
}

void Courier::go_on(std::uint64_t slot) {
  Journey& journey = journeys_[slot];
  while (journey.next < journey.count) {
    const auto [from, to, bytes] = journey.hops[journey.next++];
    if (from == to || (bytes == 0 && !setup_.network.platform)) continue;
    return network_->send(
        {from, to, bytes, Callback::to<&Courier::go_on>(this), Callback::to<&Courier::fail>(this), slot});
  }
  journeys_.remove(slot);
  const Callback arrived = journey.arrived;
  arrived(journey.tag);
}

void Courier::fail(std::uint64_t slot) {
  const Hop& hop = journeys_[slot].hops[journeys_[slot].next - 1];
  const Platform& platform = *setup_.network.platform;
  throw InputError("the platform has no route from {} to {}; add one", quote(platform.node_name(hop.from)),
                   quote(platform.node_name(hop.to)));
}

}  // namespace gridwright::balancing
