#include <gmock/gmock.h>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/batch/pool_site.hpp>

#include "naive_scheduler.hpp"
#include "site_harness.hpp"

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;

constexpr std::array policies{BatchPolicy::fcfs, BatchPolicy::easy, BatchPolicy::conservative};

JobTable audited(SiteHarness& harness, Pool pool, Seconds overrun = 0) {
  JobTable runs = harness.finish();
  EXPECT_THAT(audit_jobs(harness.workload, runs), IsEmpty());
  EXPECT_THAT(audit_pool(runs, pool, overrun), IsEmpty());
  return runs;
}

JobTable replay(const JobTable& jobs, Pool pool, const SchedulerRules& rules) {
  SiteHarness harness(jobs);
  PoolSite site(harness.engine, harness.ledger, pool, rules);
  harness.feed(site);
  return audited(harness, pool, rules.overrun);
}

/// Rows of submit time, run time and cores.
JobTable table_of(const std::vector<std::array<int, 3>>& rows) {
  JobTable jobs;
  for (const auto& [submit, runtime, cores] : rows) {
    jobs.runtime.push_back(runtime);
    jobs.cores.push_back(cores);
    jobs.submit.push_back(Time(submit));
  }
  return jobs;
}

SchedulerRules random_rules(Random& random, BatchPolicy policy) {
  SchedulerRules rules{.policy = policy};
  if (random.chance(0.5)) rules.reservation_depth = static_cast<std::int32_t>(random.between(0, 5));
  if (random.chance(0.3)) rules.backfill_order = BackfillOrder::shortest;
  if (random.chance(0.3)) rules.passes = Passes::instant;
  const auto weight = [&](double scale) {
    return random.chance(0.5) ? 0 : scale * static_cast<double>(random.between(-2, 3));
  };
  if (random.chance(0.5)) rules.priority = {weight(30), weight(2), weight(1), weight(1800), weight(900)};
  return rules;
}

TEST(Pool, EveryPolicyAgreesWithTheNaiveScheduler) {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed, "pool");
    const Pool pool{static_cast<std::int32_t>(random.between(2, 12))};
    const JobTable jobs = random_jobs(random, seed % 100 == 0 ? 150 : 30, pool.cores);
    const SchedulerRules rules = random_rules(random, policies[seed % 3]);
    ASSERT_THAT(replay(jobs, pool, rules).start.values(),
                ElementsAreArray(NaiveScheduler(jobs, pool.cores, rules).starts()))
        << "seed " << seed;
  }
}

TEST(Pool, AgreesWithTheNaiveSchedulerWhenHundredsOfJobsRun) {
  for (const BatchPolicy policy : policies) {
    Random random(1, "many");
    JobTable jobs = random_jobs(random, 260, 4);
    for (Row row = 0; row < jobs.size(); ++row) {
      jobs.limit.set(row, static_cast<double>(random.between(50, 200)));
      jobs.runtime.set(row, jobs.limit[row] - static_cast<double>(random.between(0, 1) * random.between(0, 40)));
      if (row % 90 == 89) jobs.cores.set(row, 100);
    }
    EXPECT_THAT(replay(jobs, {150}, {policy}).start.values(),
                ElementsAreArray(NaiveScheduler(jobs, 150, {policy}).starts()));
  }
}

TEST(Pool, StaysLegalWhenJobsOutlastTheirEstimatesOrAreCancelled) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed, "overdue");
    JobTable jobs = random_jobs(random, 40, 8);
    for (Seconds& runtime : jobs.runtime.edit()) runtime *= random.uniform(0.5, 2);
    SchedulerRules rules = random_rules(random, policies[seed % 3]);
    rules.estimates = static_cast<Estimates>(random.between(0, 2));
    rules.overrun = std::array{0.0, 1.5, forever}[random.between(0, 2)];
    SiteHarness harness(jobs);
    PoolSite site(harness.engine, harness.ledger, {8}, rules);
    harness.feed(site);
    for (int time = 0; time < 60; time += 3) {
      harness.engine.run_until(Time(time));
      const auto job = static_cast<Row>(random.between(0, 39));
      if (jobs.submit[job] <= Time(time)) site.cancel(job);
      site.capacity_changed(time > 50 || random.chance(0.7) ? 8 : 3);
    }
    audited(harness, {8}, rules.overrun);
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

TEST(EngineContract, TwoSitesOnOneEngineEachScheduleAsIfAlone) {
  Random random(7, "two sites");
  const JobTable jobs = random_jobs(random, 200, 6);
  const std::array<SchedulerRules, 2> rules{{{BatchPolicy::easy}, {BatchPolicy::conservative}}};
  SiteHarness harness(jobs);
  PoolSite even(harness.engine, harness.ledger, {6}, rules[0]);
  PoolSite odd(harness.engine, harness.ledger, {9}, rules[1]);
  struct Router {
    void arrive(std::uint64_t job) const { sites[job % 2]->submit(job); }
    std::array<Site*, 2> sites;
  } router{{&even, &odd}};
  harness.engine.add_arrivals(jobs.submit.values(), Callback::to<&Router::arrive>(&router));
  const JobTable together = harness.finish();

  for (const Row site : {0U, 1U}) {
    std::vector<Row> rows;
    for (Row row = site; row < jobs.size(); row += 2) rows.push_back(row);
    JobTable own = jobs;
    own.keep(rows);
    const JobTable alone = replay(own, {site == 0 ? 6 : 9}, rules[site]);
    const Column<Time> shared = together.start.select(rows);
    EXPECT_THAT(shared.values(), ElementsAreArray(alone.start.values()));
  }
}

TEST(EngineContract, CancellingARunningJobFreesItsCoresAtOnce) {
  for (const BatchPolicy policy : policies) {
    SiteHarness harness(table_of({{0, 100, 4}, {1, 10, 4}, {2, 10, 4}}));
    PoolSite site(harness.engine, harness.ledger, {4}, {policy});
    harness.feed(site);
    harness.engine.run_until(Time(30));
    site.cancel(1);
    site.cancel(0);
    const JobTable runs = audited(harness, {4});
    EXPECT_THAT(runs.state.values(), ElementsAre(JobState::cancelled, JobState::cancelled, JobState::completed));
    EXPECT_EQ(runs.end[0], Time(30));
    EXPECT_FALSE(is_known(runs.start[1]));
    EXPECT_EQ(runs.start[2], Time(30));
    EXPECT_EQ(harness.engine.now(), Time(40)) << "the cancelled job's end must not come";
  }
}

TEST(EngineContract, JobsCanBeCreatedDuringARunWithoutChangingTheWorkload) {
  SiteHarness harness(table_of({{0, 5, 1}}));
  PoolSite site(harness.engine, harness.ledger, {1}, {});
  harness.feed(site);
  harness.ledger.on_end([&](Row job) {
    if (job < 199)
      site.submit(harness.ledger.add(table_of({{static_cast<int>(harness.engine.now().seconds()), 5, 1}})));
  });
  EXPECT_EQ(audited(harness, {1}).end[199], Time(1000));
  EXPECT_EQ(harness.workload.size(), 1);
}

}  // namespace
}  // namespace gridwright
