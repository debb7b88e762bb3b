#include <algorithm>

#include <gmock/gmock.h>

#include <gridwright/core/settings.hpp>
#include <gridwright/grid/balancing/cluster.hpp>
#include <gridwright/grid/balancing/policies/gradient.hpp>

namespace gridwright::balancing {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Tasks of one length, all of which arrive at node 0 at once.
class HotSpot {
 public:
  HotSpot(Topology topology, std::size_t tasks, BalancerMaker make) {
    setup_.nodes.resize(topology.size(), {"node"});
    setup_.groups.push_back(std::move(topology));
    setup_.policy = "mine";
    setup_.make_balancer = std::move(make);
    setup_.most_samples = 1000;
    jobs_.submit.resize(tasks, Time());
    jobs_.runtime.resize(tasks, 1000);
    jobs_.id.set(0, "first");
  }

  Record run_until(Seconds time) {
    Engine engine;
    Ledger ledger(jobs_);
    BalancedCluster cluster(engine, ledger, setup_);
    engine.add_arrivals(jobs_.submit.values(), Callback::to<&BalancedCluster::arrive>(&cluster));
    engine.run_until(Time(time));
    return cluster.close();
  }

 private:
  balancing::Setup setup_;
  JobTable jobs_;
};

BalancerMaker built_in(BalancerMaker (*configure)(const Parameters&), std::string_view alpha) {
  static const Setting table = table_setting(
      "", "", {{"period", SettingType::number, "1"}, {"alpha", SettingType::number}, {"topology", SettingType::text}});
  Settings settings(table);
  if (!alpha.empty()) settings.set("alpha", alpha, {"a test"});
  return configure({Scope(settings), Scope(settings), LoadIndex::queue});
}

/// The rounds that cut the imbalance a thousandfold; -1 if so many do not.
int rounds_to_even_out(Topology topology, std::size_t tasks, BalancerMaker make, int most) {
  const std::vector<Sample> samples = HotSpot(std::move(topology), tasks, std::move(make)).run_until(most).samples;
  const auto even =
      std::ranges::find_if(samples, [&](Sample at) { return at.imbalance <= samples[0].imbalance / 1000; });
  return even == samples.end() ? -1 : static_cast<int>(even->time.seconds());
}

TEST(Diffusion, TakesTheRoundsThatTheLaplacianGives) {
  const auto diffusion = [](std::string_view alpha) { return built_in(configure_diffusion, alpha); };
  EXPECT_EQ(rounds_to_even_out(Topology::ring(16), 160'000, diffusion(""), 120), 114);
  EXPECT_EQ(rounds_to_even_out(Topology::ring(16), 160'000, diffusion("0.481668"), 90), 81);
  EXPECT_EQ(rounds_to_even_out(Topology::torus(64), 160'000, diffusion("0.2"), 50), 45);
  EXPECT_EQ(rounds_to_even_out(Topology::hypercube(16), 160'000, diffusion("0.2"), 20), 13);
  EXPECT_EQ(rounds_to_even_out(Topology::ring(16), 16'000, diffusion("0.5"), 200), -1);
}

TEST(DimensionExchange, IsExactAfterOneRoundForEachDimension) {
  const Record record = HotSpot(Topology::hypercube(16), 160, built_in(configure_dimension_exchange, "")).run_until(5);
  EXPECT_GT(record.samples[3].imbalance, 0);
  EXPECT_EQ(record.samples[4].imbalance, 0);
}

std::vector<std::uint32_t> settled(const Topology& topology, const std::vector<double>& loads) {
  Proximities proximities(topology);
  for (std::uint32_t round = 0; round < proximities.far(); ++round) proximities.update(loads, 1);
  return proximities.hops();
}

TEST(Gradient, ProximitiesAreTheHopsToTheNearestLightNode) {
  EXPECT_THAT(settled(Topology::ring(8), {0, 5, 5, 5, 5, 5, 5, 5}), ElementsAre(0, 1, 2, 3, 4, 3, 2, 1));
  EXPECT_THAT(settled(Topology::hypercube(8), {0, 5, 5, 5, 5, 5, 5, 0}), ElementsAre(0, 1, 1, 1, 1, 1, 1, 0));
  EXPECT_THAT(settled(Topology::ring(6), {0, forever, 5, 5, 5, 5}), ElementsAre(0, 4, 4, 3, 2, 1));
  EXPECT_THAT(settled(Topology::ring(8), std::vector<double>(8, 5)), Each(5));
}

/// Does what it is given once, when two tasks are on node 0.
class Scripted final : public Balancer {
 public:
  explicit Scripted(std::function<void(View&)> act) : act_(std::move(act)) {}
  void rebalance(View& view) override { act_(view); }
  [[nodiscard]] Seconds period() const override { return 1; }

 private:
  std::function<void(View&)> act_;
};

Record run_script(const std::function<void(View&)>& act) {
  return HotSpot(Topology::complete(4), 2, [&] { return std::make_unique<Scripted>(act); }).run_until(1);
}

TEST(Balancer, IllegalDecisionsAreRefused) {
  const auto expect_refusal = [](const std::function<void(View&)>& act, const std::string& message) {
    EXPECT_THAT([&] { run_script(act); }, ThrowsMessage<InputError>(HasSubstr("the balancer 'mine' " + message)));
  };
  expect_refusal([](View& view) { view.move(0, 4); }, "named node 4, but its nodes are 0 to 3");
  expect_refusal([](View& view) { view.move(1, 1); }, "moved a task from node 1 to itself");
  expect_refusal([](View& view) { view.move_task(0, 1); }, "moved job 'first', which has started");
  expect_refusal([](View& view) { view.move_task(0, 0); }, "moved job 'first', which is already at that node");
  expect_refusal([](View& view) { view.move_task(2, 1); }, "named task 2, and there is no such row");
  expect_refusal([](View& view) { static_cast<void>(view.estimate(2, 1)); }, "named task 2");
  EXPECT_EQ(run_script([](View& view) { view.move_task(1, 3); }).moves, 1);
}

TEST(View, DrawsDifferentPeersEvenly) {
  run_script([](View& view) {
    std::array<int, 4> firsts{};
    for (int i = 0; i < 3000; ++i) {
      const std::span<const NodeId> peers = view.random_peers(2, 9);
      ASSERT_THAT(std::vector(peers.begin(), peers.end()), testing::UnorderedElementsAre(0, 1, 3));
      ++firsts[peers.front()];
    }
    for (const NodeId peer : {0, 1, 3}) EXPECT_NEAR(firsts[peer], 1000, 100);
  });
}

}  // namespace
}  // namespace gridwright::balancing
