#include <stdexcept>

#include <gtest/gtest.h>

#include <gridwright/core/error.hpp>
#include <gridwright/engine/cpu/shared_site.hpp>
#include <gridwright/grid/broker.hpp>

namespace gridwright {
namespace {

double prediction(std::string_view kind, const std::vector<double>& values) {
  const auto predictor = std::ranges::find(predictor_kinds(), kind, &PredictorKind::name)->make({3, 0.5});
  for (const double value : values) predictor->observe(value);
  return predictor->predict();
}

TEST(Predictors, FollowTheirFormulas) {
  EXPECT_EQ(prediction("last", {8, 0, 4, 2}), 2);
  EXPECT_EQ(prediction("average", {8, 0, 4, 5}), 3);
  EXPECT_EQ(prediction("smoothing", {8, 0, 4, 2}), 3);
}

TEST(Predictors, TheBestSoFarFollowsARampAndAveragesNoise) {
  EXPECT_EQ(prediction("best", {1, 2, 3, 4, 5, 6}), 6);
  EXPECT_NEAR(prediction("best", {0, 6, 0, 6, 0, 6, 0, 6, 0, 6}), 4, 0.01);
}

GridSite site_of_speed(const std::string& name, double speed) {
  GridSite site{name, 1, 1, false, speed, speed};
  site.prices = {1};
  site.build = [speed](Engine& engine, Ledger& ledger) {
    return std::make_unique<SharedSite>(engine, ledger, CpuSharing::fair, std::vector<Pool>{{1, speed}});
  };
  return site;
}

TEST(InformationService, ReportsTheLastUpdateAndCountsThoseThatNobodyAskedFor) {
  Engine engine;
  const std::vector sites{site_of_speed("a", 1)};
  const InformationRules rules{10, predictor_kinds()[1], {4}};
  InformationService information(engine, sites, rules, nullptr);
  engine.run_until(Time(5));
  information.record(0, 8, 1);
  engine.run_until(Time(9));
  EXPECT_EQ(information.report(0).load, 0);
  engine.run_until(Time(35));
  information.record(0, 100, 0);
  EXPECT_EQ(information.report(0).load, 6);
  EXPECT_EQ(information.report(0).cores, 1);
}

class AlwaysTheSlowSite final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& need : plan.jobs()) plan.assign(need, 1);
  }
};

/// Two jobs of 10 operations, on a fast site and a slow one.
ExperimentOutcome run_own_strategy(double budget) {
  JobTable jobs;
  jobs.submit.resize(2, Time(0));
  jobs.work.resize(2, 10);
  Engine engine;
  Ledger ledger(jobs);
  const std::vector sites{site_of_speed("fast", 10), site_of_speed("slow", 1)};
  const InformationRules rules;
  Grid grid(engine, ledger, sites, rules, nullptr);
  const Experiment experiment{
      .jobs = {0, 1},
      .sites = {0, 1},
      .strategy = {"own", Planning::ahead, [] { return std::make_unique<AlwaysTheSlowSite>(); }},
      .budget = {budget}};
  Broker broker(grid, experiment, 1);
  engine.run_until(Time(0));
  for (const Row job : experiment.jobs) broker.submit(job);
  engine.run();
  return broker.outcome();
}

TEST(Broker, CarriesOutAStrategyOfOnesOwn) {
  const ExperimentOutcome outcome = run_own_strategy(20);
  EXPECT_EQ(outcome.completed, 2);
  EXPECT_EQ(outcome.spent, 20);
  EXPECT_EQ(outcome.end, Time(20));
}

TEST(Broker, RefusesADecisionThatTheBudgetDoesNotCover) { EXPECT_THROW(run_own_strategy(19), InputError); }

}  // namespace
}  // namespace gridwright
