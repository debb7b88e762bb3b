#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gridwright/analysis/data_audit.hpp>
#include <gridwright/grid/data/access_pattern.hpp>
#include <gridwright/grid/data/replicas.hpp>

namespace gridwright {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pointwise;

std::vector<double> frequencies(AccessPattern pattern, std::size_t files, double shape) {
  constexpr std::size_t draws = 200'000;
  Random random(1, "test");
  std::vector<double> shares(files);
  for (const std::uint32_t file : AccessDrawer(pattern, files, shape).draw(draws, random)) shares[file] += 1.0 / draws;
  return shares;
}

TEST(AccessPatterns, FollowTheirLaws) {
  const auto is_near = testing::DoubleNear(0.005);
  EXPECT_THAT(frequencies(AccessPattern::zipf, 3, 1), Pointwise(is_near, {6 / 11.0, 3 / 11.0, 2 / 11.0}));
  EXPECT_THAT(frequencies(AccessPattern::geometric, 3, 0.5), Pointwise(is_near, {4 / 7.0, 2 / 7.0, 1 / 7.0}));
  for (const AccessPattern even : {AccessPattern::sequential, AccessPattern::random, AccessPattern::gaussian_walk}) {
    EXPECT_THAT(frequencies(even, 4, 0), Pointwise(is_near, {0.25, 0.25, 0.25, 0.25}));
  }
  // OptorSim's way to draw.
  Random random(2, "test");
  std::vector<double> expected(6);
  for (int drawn = 0; drawn < 200'000;) {
    const double index = std::floor(std::pow(random.uniform(), -1 / 0.85) - 1);
    if (index >= 5) continue;
    expected[static_cast<std::size_t>(index)] += 1 / 200'000.0;
    ++drawn;
  }
  EXPECT_THAT(frequencies(AccessPattern::pareto, 6, 0.85), Pointwise(is_near, expected));
}

TEST(AccessPatterns, AWalkStepsToANeighbourAndASampleNeverRepeats) {
  Random random(1, "test");
  const std::vector<std::uint32_t> walk = AccessDrawer(AccessPattern::walk, 7, 0).draw(500, random);
  for (std::size_t i = 1; i < walk.size(); ++i) EXPECT_THAT((walk[i] + 7 - walk[i - 1]) % 7, testing::AnyOf(1, 6));
  EXPECT_THAT(AccessDrawer(AccessPattern::sample, 5, 0).draw(5, random), testing::UnorderedElementsAre(0, 1, 2, 3, 4));
}

TEST(BinomialValue, IsWithinOnePercentOfThePlainSum) {
  Random random(1, "test");
  for (int round = 0; round < 400; ++round) {
    const double distance = std::exp(random.uniform(-2, 6));
    const double spread = round == 0 ? 0 : std::exp(random.uniform(-5, 9));
    const auto steps = static_cast<std::size_t>(random.between(5, 2000));
    double sum = 0;
    for (std::size_t step = 1; step <= steps; ++step) {
      const double width = std::floor(static_cast<double>(step) * spread);
      if (distance > width) continue;
      sum += std::exp(std::lgamma(2 * width + 1) - std::lgamma(width + distance + 1) -
                      std::lgamma(width - distance + 1) - width * std::log(4));
    }
    EXPECT_NEAR(binomial_value(distance, spread, steps), sum, 0.01 * sum) << distance << ' ' << spread << ' ' << steps;
  }
}

/// Store 0 has the masters of files of 1, 2 and 3 bytes, and store 1 room for 5.
DataLayout three_files() {
  return {.files = {{"a", 1, 0, {0}}, {"b", 2, 1, {0}}, {"c", 3, 2, {0}}}, .stores = {{"root", 0}, {"cache", 1, 5}}};
}

class LargestFirst final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    return request.lowest([&](FileId held) { return -request.files[held].bytes; });
  }
};

TEST(Replicas, AskAnOptimiserOfOnesOwnAndSparePinnedCopies) {
  for (const bool is_pinned : {false, true}) {
    Engine engine;
    engine.run_until(Time(0));
    const DataLayout layout = three_files();
    const DataRules rules{.optimiser = {"largest", [] { return std::make_unique<LargestFirst>(); }}};
    Replicas replicas(engine, nullptr, layout, rules, 1);
    for (const FileId file : {0, 1}) replicas.copy(file, 0, 1, MovePurpose::copy);
    EXPECT_FALSE(replicas.make_room(1, 2)) << "copies that are on their way are pinned";
    engine.run();
    if (is_pinned) replicas.pin(1, 1);
    EXPECT_TRUE(replicas.make_room(1, 2));
    EXPECT_THAT(replicas.store(1).replicas(),
                testing::ElementsAre(testing::Field(&Store::Replica::file, is_pinned ? 1 : 0)));
  }
}

TEST(DataAudit, FindsEachKindOfFault) {
  using enum ReplicaChange;
  const auto faults = [](const std::vector<ReplicaEvent>& events) {
    return audit_staged_data(three_files(), {events}, {});
  };
  const Time now(1);
  EXPECT_THAT(faults({{now, 1, 0, reserved}, {now, 1, 1, reserved}}), testing::IsEmpty());
  EXPECT_THAT(faults({{now, 1, 0, reserved}, {now, 1, 1, reserved}, {now, 1, 2, reserved}}),
              Contains(HasSubstr("overfills")));
  EXPECT_THAT(faults({{now, 0, 0, reserved}}), Contains(HasSubstr("doubled")));
  EXPECT_THAT(faults({{now, 0, 0, deleted}}), Contains(HasSubstr("is a master")));
  EXPECT_THAT(faults({{now, 0, 0, pinned}, {now, 0, 0, deleted}}), Contains(HasSubstr("in use")));
  EXPECT_THAT(faults({{now, 1, 0, reserved}, {now, 1, 0, stored}}), Contains(HasSubstr("never sent")));
  const DataLog from_nowhere{.moves = {{0, 1, 0, MovePurpose::read}}, .transfers = {{1, 0, 1, now, now}}};
  EXPECT_THAT(audit_staged_data(three_files(), from_nowhere, {}), Contains(HasSubstr("without being there")));
}

TEST(DataAudit, FindsAJobWithoutItsData) {
  JobTable runs;
  for (const std::string_view site : {"root", "cache"}) {
    const Row row = runs.size();
    runs.submit.push_back(Time(0));
    runs.site.set(row, site);
    runs.start.push_back(Time(10.0 * row));
    runs.end.push_back(Time(10.0 * row + 5));
    runs.state.push_back(JobState::completed);
  }
  DataLayout layout = three_files();
  layout.jobs.assign(2, {{{0}}});
  EXPECT_THAT(audit_staged_data(layout, {}, runs), testing::ElementsAre(HasSubstr("runs without 'a'")));

  const auto faults = [&](double arrival) {
    return audit_workflow(runs, std::vector{Traffic{0, 1, 7}}, std::vector{Transfer{0, 1, 7, Time(5), Time(arrival)}},
                          std::vector<std::uint32_t>{0}, std::vector<Endpoint>{0, 0, 1});
  };
  EXPECT_THAT(faults(10), testing::IsEmpty());
  EXPECT_THAT(faults(11), testing::SizeIs(1));
}

}  // namespace
}  // namespace gridwright
