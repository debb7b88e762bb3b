#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include <gridwright/analysis/placement_audit.hpp>
#include <gridwright/place/place.hpp>

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Matrix random_matrix(std::size_t rows, std::size_t columns, double share_impossible, Random& random) {
  Matrix cells(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (double& cell : cells[row])
      cell = random.chance(share_impossible) ? impossible : std::round(random.uniform(0, 36)) / 4;
  }
  return cells;
}

std::vector<Traffic> random_edges(std::int32_t count, double density, Random& random) {
  std::vector<Traffic> edges;
  for (std::int32_t to = 0; to < count; ++to) {
    for (std::int32_t from = 0; from < to; ++from) {
      if (random.chance(density)) edges.push_back({from, to, std::round(random.uniform(1, 9))});
    }
  }
  return edges;
}

Outcome solve(const PlacementProblem& problem, Method method, std::size_t evaluations) {
  SerialExecutor executor;
  Outcome outcome = place(problem, method, {.search = {.evaluations = evaluations, .population = 0}}, executor);
  if (outcome.is_feasible()) {
    EXPECT_THAT(std::visit([&](const auto& one) { return audit_placement(one, outcome.placement); }, problem),
                IsEmpty());
  }
  EXPECT_LE(outcome.bound, outcome.placement.objective);
  return outcome;
}

/// Holds every method but the external solver against the default, which enumerates a problem this small.
void compare_methods(const AllocationProblem& problem) {
  const Outcome best = solve(problem, Method::automatic, 1);
  ASSERT_TRUE(best.is_optimal());
  for (const Method method : methods_for(problem)) {
    if (method == Method::exact || method == Method::local) continue;
    const Outcome outcome = solve(problem, method, 25);
    EXPECT_LE(outcome.bound, best.placement.objective + 1e-9) << name_of(method);
    EXPECT_GE(outcome.placement.objective, best.placement.objective - 1e-9) << name_of(method);
    if (method == Method::ga) {
      EXPECT_NEAR(outcome.placement.objective, best.placement.objective, 1e-9);
    }
  }
}

TEST(Place, EveryKindOfAllocationAgreesWithEnumeration) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, "allocation");
    const std::size_t processors = seed % 5 == 0 ? 6 : 2 + seed % 2;
    AllocationProblem problem{.modules = {5},
                              .processors = {processors},
                              .execution = random_matrix(5, processors, 0, random),
                              .distance = random_matrix(processors, processors, 0, random)};
    if (seed % 5 != 1) problem.traffic = random_edges(5, 0.6, random);
    if (seed % 5 == 0) problem.limits = {{"modules", std::vector<double>(5, 1), std::vector<double>(6, 1)}};
    if (seed % 5 == 1 || seed % 5 == 2) problem.objective = Objective::bottleneck;
    if (seed % 5 == 2 || seed % 5 == 3) {
      problem.limits = {{"memory", {1, 2, 3, 2, 1}, std::vector<double>(processors, 6)}};
      problem.together = {{0, 1}};
      problem.apart = {{1, 2}};
    }
    compare_methods(problem);
  }
}

TEST(Place, ALargeGridIsCutNearlyIntoSquares) {
  constexpr std::int32_t side = 36;
  constexpr std::size_t vertices = std::size_t{side} * side;
  AllocationProblem grid{.modules = {vertices},
                         .processors = {4},
                         .distance = Matrix::uniform(4, 0, 1),
                         .limits = {{"load", std::vector<double>(vertices, 1), std::vector<double>(4, 333)}}};
  for (std::int32_t vertex = 0; vertex < side * side; ++vertex) {
    if (vertex % side > 0) grid.traffic.push_back({vertex - 1, vertex, 1});
    if (vertex >= side) grid.traffic.push_back({vertex - side, vertex, 1});
  }
  EXPECT_LE(solve(grid, Method::ga, 12).placement.objective, 2 * side * 1.15);
}

TEST(Place, TheSearchNeverLosesToAListScheduler) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed, "workflow");
    Workflow problem{.tasks = {12},
                     .processors = {{3}, {}, Matrix(3, 3, 2), random_matrix(3, 3, 0, random)},
                     .execution = random_matrix(12, 3, 0.05, random),
                     .edges = random_edges(12, 0.2, random)};
    const double searched = solve(problem, Method::ga, 12).placement.objective;
    EXPECT_LE(searched, solve(problem, Method::heft, 1).placement.objective);
    EXPECT_LE(searched, solve(problem, Method::cpop, 1).placement.objective);
  }
}

TEST(PlacementAudit, FindsEachFaultOfAnAllocation) {
  AllocationProblem problem{.modules = {3},
                            .processors = {2},
                            .execution = Matrix(3, 2, 1),
                            .traffic = {{0, 1, 5}},
                            .distance = Matrix::uniform(2, 0, 2),
                            .limits = {{"memory", {1, 1, 2}, {2, 3}}},
                            .together = {{0, 1}},
                            .apart = {{1, 2}}};
  EXPECT_THAT(audit_placement(problem, {{0, 0, 1}, {}, 3}), IsEmpty());
  EXPECT_THAT(audit_placement(problem, {{0, 0, 1}, {}, 2}), ElementsAre("the objective is 3, not 2"));
  EXPECT_THAT(audit_placement(problem, {{0, 0, 2}, {}, 3}), ElementsAre(HasSubstr("not every module")));
  EXPECT_THAT(audit_placement(problem, {{1, 0, 0}, {}, 13}),
              ElementsAre(HasSubstr("over its limit"), HasSubstr("not together"), HasSubstr("not apart")));
  problem.execution[2][1] = impossible;
  EXPECT_THAT(audit_placement(problem, {{0, 0, 1}, {}, 3}), ElementsAre(HasSubstr("forbidden")));
}

TEST(PlacementAudit, FindsEachFaultOfASchedule) {
  const Workflow problem{.tasks = {3},
                         .processors = {{2}, {}, Matrix(2, 2, 2), Matrix(2, 2, 1)},
                         .execution = Matrix(3, 2, 4),
                         .edges = {{0, 1, 6}}};
  EXPECT_THAT(audit_placement(problem, {{0, 1, 0}, {0, 8, 4}, 12}), IsEmpty());
  EXPECT_THAT(audit_placement(problem, {{0, 1, 0}, {0, 7, 4}, 11}), ElementsAre(HasSubstr("its input")));
  EXPECT_THAT(audit_placement(problem, {{0, 1, 0}, {0, 8, 3}, 12}), ElementsAre(HasSubstr("processor is free")));
  EXPECT_THAT(audit_placement(problem, {{0, 1, 0}, {0, 8, 4}, 13}), ElementsAre(HasSubstr("objective")));
}

}  // namespace
}  // namespace gridwright
