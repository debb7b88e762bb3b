#include <gmock/gmock.h>

#include <gridwright/analysis/volume_audit.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/place/packing/box_tree.hpp>
#include <gridwright/place/packing/packing_bound.hpp>
#include <gridwright/storage/consolidation.hpp>
#include <gridwright/storage/timeline.hpp>

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Storage site_of(std::size_t pools) {
  Storage storage;
  storage.pools.resize(pools, {.name = "pool", .total = 100, .free = 100, .iops = 100});
  return storage;
}

TEST(BoxTree, FindsWhatAScanFinds) {
  Random random(1, "test");
  for (const std::size_t count : {0, 1, 9, 300}) {
    Matrix points(count, 3);
    std::vector<double> keys(count);
    const auto draw = [&](std::span<double> values) {
      for (double& value : values) value = static_cast<double>(random.between(0, 9));
    };
    for (std::size_t point = 0; point < count; ++point) draw(points[point]);
    draw(keys);
    BoxTree tree(points, keys);
    std::vector<double> limit(3);
    for (std::size_t turn = 0; turn <= count; ++turn) {
      draw(limit);
      std::int32_t expected = BoxTree::none;
      for (auto point = static_cast<std::int32_t>(turn); point < std::ssize(keys); ++point) {
        if (point % 5 == 0 || !std::ranges::equal(points[point], limit, std::less_equal())) continue;
        if (expected == BoxTree::none || keys[point] < keys[expected]) expected = point;
      }
      EXPECT_EQ(tree.lowest_within(limit, [](std::int32_t point) { return point % 5 != 0; }), expected);
      if (turn == count) break;
      const std::size_t moved = random.between(static_cast<std::int64_t>(turn), std::ssize(keys) - 1);
      draw(points[moved]);
      tree.update(moved, points[moved], ++keys[moved]);
      tree.remove(turn);
    }
  }
}

TEST(Packing, EveryMethodPassesTheAuditAndTheSearchNeverLoses) {
  for (std::uint64_t seed = 0; seed < 12; seed += 3) {
    Random random(seed, "test");
    Packing problem{Matrix(24, 2), Matrix(seed, 2), seed / 4, {}, {std::vector<bool>(seed, true), {}}};
    problem.apart.resize(24);
    for (std::size_t bin = 0; bin < seed; ++bin) {
      for (double& room : problem.room[bin]) room = random.uniform(50, 150);
      problem.allowed[1].push_back(random.chance(0.6));
    }
    for (std::int32_t item = 0; item < 24; ++item) {
      for (double& size : problem.sizes[item]) size = random.uniform(0, 60);
      problem.kinds.push_back(item % 2);
      if (item < 10) problem.apart[item] = {item ^ 1};
    }
    SerialExecutor executor;
    std::vector<std::pair<std::ptrdiff_t, double>> standings;
    for (const Method method : packing_methods) {
      const Placement found = pack_items(problem, method, {.search = {.evaluations = 8}}, executor).placement;
      EXPECT_THAT(audit_packing(problem, found), IsEmpty());
      EXPECT_LE(packing_bound(placed_part(problem, found.assignment)), found.objective);
      standings.emplace_back(std::ranges::count(found.assignment, unplaced), found.objective);
    }
    EXPECT_LE(standings.back(), std::min(standings[0], standings[1]));
  }
}

TEST(Volumes, SimulationsAndPlansPassTheAudit) {
  Random random(1, "test");
  Storage storage = site_of(6);
  storage.pools[0].total = unmeasured;
  for (VolumeId volume = 0; volume < 60; ++volume) {
    storage.volumes.push_back({random.uniform(0, 30), random.uniform(0, 30), 0, random.uniform(0, 99), 50});
    if (volume < 6) storage.pools[storage.volumes.back().pool = volume].provisioned = storage.volumes.back().size;
    if (volume > 10 && volume % 4 == 0) storage.hints[volume] = {{volume - 1}, {volume - 3}};
  }
  for (const Method method : {Method::cinder, Method::ffd, Method::bfd, Method::ga}) {
    const Timeline timeline = simulate_volumes(storage, {method, {}, 10, 4}, 10, 1);
    EXPECT_EQ(timeline.verdicts.size(), 54);
    EXPECT_THAT(audit_volumes(storage, {}, timeline.stays), IsEmpty());
  }
  EXPECT_GE(consolidate(storage, {}, Method::ga, {}).emptied.size(), 4);
}

TEST(VolumeAudit, FindsEachFault) {
  Storage storage = site_of(2);
  storage.types.push_back({.extra_specs = {{"ssd", "<is> True"}}});
  storage.volumes = {{60, 60}, {50}, {0, 50}, {.type = 1}, {.zone = 1}, {.arrival = 5}, {}, {}, {.throughput = 1}};
  storage.hints = {{6, {{0}, {}}}, {7, {{}, {0}}}};
  const auto faults_with = [&](Stay stay) { return audit_volumes(storage, {}, std::array{Stay{0, 0, 0, 9}, stay}); };
  EXPECT_THAT(faults_with({1, 0, 9}), IsEmpty());
  EXPECT_THAT(faults_with({1, 0, 8}), ElementsAre(HasSubstr("no room")));
  EXPECT_THAT(faults_with({2, 0, 1}), ElementsAre(HasSubstr("IOPS")));
  EXPECT_THAT(faults_with({3, 0, 1}), ElementsAre(HasSubstr("capability")));
  EXPECT_THAT(faults_with({4, 0, 1}), ElementsAre(HasSubstr("zone")));
  EXPECT_THAT(faults_with({5, 0, 1}), ElementsAre(HasSubstr("before it arrived")));
  EXPECT_THAT(faults_with({6, 1, 1}), ElementsAre(HasSubstr("same_host")));
  EXPECT_THAT(faults_with({7, 0, 1}), ElementsAre(HasSubstr("different_host")));
  EXPECT_THAT(faults_with({8, 0, 1}), ElementsAre(HasSubstr("throughput")));
  EXPECT_THAT(faults_with({0, 1, 1}), ElementsAre(HasSubstr("another pool")));

  const Packing problem{Matrix(2, 1, 6), Matrix(2, 1, 10)};
  EXPECT_THAT(audit_packing(problem, {{0, 0}, {}, 1}), ElementsAre(HasSubstr("overflows")));
  EXPECT_THAT(audit_packing(problem, {{0, 1}, {}, 1}), ElementsAre(HasSubstr("2 bins are used")));
}

}  // namespace
}  // namespace gridwright
