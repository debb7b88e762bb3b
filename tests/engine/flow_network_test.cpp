#include <algorithm>
#include <map>
#include <vector>

#include <gtest/gtest.h>

#include <gridwright/core/random.hpp>
#include <gridwright/engine/network/flow_network.hpp>
#include <gridwright/engine/network/transfer_replay.hpp>

namespace gridwright {
namespace {

struct TestFlow {
  std::vector<MaxMin::Demand> demands;
  double weight;
  double cap;
  MaxMin::FlowId id = 0;
};

/// Progressive filling from nothing.
std::vector<double> naive_rates(const std::vector<TestFlow>& flows, std::vector<double> room) {
  std::vector<double> rates(flows.size(), -1);
  while (std::ranges::count(rates, -1) > 0) {
    std::vector<double> weights(room.size());
    double level = forever;
    for (std::size_t i = 0; i < flows.size(); ++i) {
      if (rates[i] >= 0) continue;
      level = std::min(level, flows[i].cap / flows[i].weight);
      for (const auto& [link, capacity, load, is_fat] : flows[i].demands) {
        weights[link] =
            is_fat ? std::max(weights[link], load * flows[i].weight) : weights[link] + load * flows[i].weight;
        level = std::min(level, room[link] / weights[link]);
      }
    }
    const std::vector<double> before = room;
    const auto is_full = [&](const MaxMin::Demand& on) { return before[on.link] / weights[on.link] <= level; };
    for (std::size_t i = 0; i < flows.size(); ++i) {
      if (rates[i] >= 0 || (flows[i].cap / flows[i].weight > level && std::ranges::none_of(flows[i].demands, is_full)))
        continue;
      rates[i] = level * flows[i].weight;
      for (const MaxMin::Demand& on : flows[i].demands) room[on.link] -= on.is_fat_pipe ? 0 : on.load * rates[i];
    }
  }
  return rates;
}

/// With `has_ties`, capacities and weights repeat, as in a cluster. Link 0 is a backbone, and 1 and 2 may be fat pipes.
TestFlow random_flow(Random& random, const std::vector<double>& capacities, bool has_ties) {
  TestFlow flow{{},
                has_ties ? 1 : std::exp(random.uniform(0, 8)),
                !has_ties && random.chance(0.2) ? random.uniform(1, 50) : forever};
  for (int hop = 0; hop < 4; ++hop) {
    const auto link =
        static_cast<LinkId>(hop == 0 && random.chance(0.7) ? 0 : random.between(0, std::ssize(capacities) - 1));
    if (std::ranges::count(flow.demands, link, &MaxMin::Demand::link) > 0) continue;
    flow.demands.push_back({link, capacities[link], hop < 3 ? 1 : 0.05, !has_ties && (link == 1 || link == 2)});
  }
  return flow;
}

void expect_max_min(const MaxMin& shares, const std::vector<TestFlow>& flows, const std::vector<double>& capacities) {
  const std::vector<double> expected = naive_rates(flows, capacities);
  std::vector<double> loads(capacities.size());
  for (std::size_t i = 0; i < flows.size(); ++i) {
    const double rate = shares.rate(flows[i].id);
    ASSERT_NEAR(rate, expected[i], 1e-7 * expected[i]);
    for (const MaxMin::Demand& on : flows[i].demands) {
      loads[on.link] = on.is_fat_pipe ? std::max(loads[on.link], on.load * rate) : loads[on.link] + on.load * rate;
      ASSERT_LE(loads[on.link], capacities[on.link] * (1 + 1e-9));
    }
  }
  for (const TestFlow& flow : flows) {
    const auto is_full = [&](const MaxMin::Demand& on) { return loads[on.link] >= capacities[on.link] * (1 - 1e-9); };
    ASSERT_TRUE(shares.rate(flow.id) >= flow.cap * (1 - 1e-9) || std::ranges::any_of(flow.demands, is_full));
  }
}

TEST(MaxMin, AgreesWithProgressiveFillingAfterEveryChange) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, "test");
    const bool has_ties = seed % 2 == 0;
    std::vector<double> capacities(random.between(3, 60));
    for (double& capacity : capacities) capacity = has_ties ? 100 : random.uniform(10, 200);
    capacities[0] *= static_cast<double>(random.between(1, 8));
    MaxMin shares(capacities.size());
    std::vector<TestFlow> flows;
    for (int change = 0; change < 200; ++change) {
      if (flows.empty() || random.chance(change < 100 ? 0.8 : 0.3)) {
        TestFlow& flow = flows.emplace_back(random_flow(random, capacities, has_ties));
        flow.id = shares.add(flow.demands, flow.weight, flow.cap, 1, 0);
      } else if (random.chance(0.1)) {
        const auto link = static_cast<LinkId>(random.between(0, 2));
        shares.set_capacity(link, capacities[link] *= random.chance(0.5) ? 2 : 0.5);
      } else {
        const auto gone = flows.begin() + random.between(0, std::ssize(flows) - 1);
        shares.remove(gone->id);
        flows.erase(gone);
      }
      if (random.chance(0.3)) continue;
      shares.settle();
      ASSERT_NO_FATAL_FAILURE(expect_max_min(shares, flows, capacities));
    }
  }
}

/// A random tree with some more links.
Platform random_platform(Random& random, std::uint32_t nodes) {
  Platform platform;
  for (Endpoint node = 0; node < nodes; ++node) platform.add_node(std::to_string(node), Platform::root, {});
  for (Endpoint i = 1; i < nodes * 3 / 2; ++i) {
    const auto to = static_cast<Endpoint>(i < nodes ? i : random.between(1, nodes - 1));
    const LinkId link = platform.add_link(std::to_string(i), {random.uniform(1e6, 1e7), random.uniform(0, 0.01),
                                                              static_cast<LinkSharing>(random.between(0, 2))});
    platform.add_way(Platform::root, Platform::WayKind::hop, random.between(0, to - 1), to, {link}, true);
  }
  return platform;
}

TEST(FlowNetwork, CarriesEveryByteOnceOverEachLinkOfItsRoute) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed, "test");
    const Platform platform = random_platform(random, 20);
    RouteFinder routes(platform);
    std::vector<Transfer> transfers(200);
    std::vector<double> due(platform.links().size());
    for (Transfer& transfer : transfers) {
      transfer = {static_cast<Endpoint>(random.between(0, 19)), static_cast<Endpoint>(random.between(0, 19)),
                  random.exponential(1e6), Time(random.uniform(0, 10))};
      for (const LinkId link : routes.require(transfer.from, transfer.to)) due[link] += transfer.bytes;
    }
    Engine engine;
    FlowNetwork network(engine, platform, {flow_models[seed % 2]});
    TransferReplay replay(engine, network, transfers);
    engine.run();
    for (const Transfer& transfer : replay.take()) ASSERT_GT(transfer.end, transfer.start);
    const LinkLoads loads = network.take_loads();
    for (const auto& interval : loads.intervals) {
      for (const auto& [link, bytes] : interval) {
        due[link] -= bytes;
        if (platform.links()[link].sharing == LinkSharing::fat_pipe) continue;
        ASSERT_LE(bytes, platform.links()[link].bandwidth * loads.interval * (1 + 1e-9));
      }
    }
    for (const double bytes : due) ASSERT_NEAR(bytes, 0, 1e-3);
  }
}

TEST(RouteFinder, TakesThePathsThatFloydsAlgorithmTakes) {
  constexpr std::uint32_t nodes = 16;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed, "test");
    const Platform platform = random_platform(random, nodes);
    std::map<std::pair<Endpoint, Endpoint>, std::vector<LinkId>> paths;
    for (const Platform::Way& hop : platform.areas().front().hops) paths.try_emplace({hop.from, hop.to}, hop.links);
    for (std::uint32_t i = 0; i < nodes * nodes * nodes; ++i) {
      const auto [stop, from, to] = std::tuple(i / nodes / nodes, i / nodes % nodes, i % nodes);
      if (from == to || !paths.contains({from, stop}) || !paths.contains({stop, to})) continue;
      std::vector<LinkId> joined = paths[{from, stop}];
      joined.insert(joined.end(), paths[{stop, to}].begin(), paths[{stop, to}].end());
      std::vector<LinkId>& known = paths[{from, to}];
      if (known.empty() || joined.size() < known.size()) known = joined;
    }
    RouteFinder routes(platform);
    for (const auto& [ends, path] : paths) ASSERT_EQ(routes.require(ends.first, ends.second), path);
  }
}

}  // namespace
}  // namespace gridwright
