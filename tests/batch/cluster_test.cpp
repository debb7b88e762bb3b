#include <fmt/core.h>
#include <gmock/gmock.h>

#include <gridwright/analysis/cluster_audit.hpp>
#include <gridwright/batch/cluster/cluster_site.hpp>
#include <gridwright/batch/cluster/node_backfill.hpp>
#include <gridwright/batch/maui/maui_policy.hpp>

#include "naive_scheduler.hpp"
#include "site_harness.hpp"

namespace gridwright {
namespace {

using testing::Contains;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

template <class Enum>
Enum any_up_to(Random& random, Enum last) {
  return static_cast<Enum>(random.between(0, static_cast<int>(last)));
}

std::int32_t between(Random& random, int low, int high) { return static_cast<std::int32_t>(random.between(low, high)); }

Cluster equal_nodes(int count, int cores) {
  Cluster cluster;
  for (int i = 0; i < count; ++i) cluster.nodes.push_back({fmt::format("n{}", i), {cores, 0, ample, ample}});
  return cluster;
}

NodeSet some_nodes(Random& random, const Cluster& cluster, double share) {
  NodeSet nodes(cluster.nodes.size());
  for (NodeId node = 0; node < cluster.nodes.size(); ++node) nodes.set(node, random.chance(share));
  return nodes;
}

Span some_span(Random& random) {
  const Time start(random.uniform(0, 3000));
  return {start, start + random.uniform(30, 900)};
}

/// A small machine with some of everything.
Cluster random_cluster(Random& random) {
  Cluster cluster = equal_nodes(between(random, 3, 8), 1);
  for (Node& node : cluster.nodes) {
    node.size = {between(random, 2, 6), between(random, 0, 2), 1000 * between(random, 1, 4), 100};
    node.speed = between(random, 1, 3);
    node.bandwidth = between(random, 0, 2);
    if (random.chance(0.5)) node.features = {"fast"};
    if (random.chance(0.2)) node.access = any_up_to(random, NodeAccess::one_task);
  }
  cluster.partitions = {{"a", some_nodes(random, cluster, 0.7)}, {"b", some_nodes(random, cluster, 0.7)}};
  cluster.licenses = {{"solver", 3}};
  cluster.qos = {{"urgent", 1000, {"scavenger"}}};
  for (int i = between(random, 0, 2); i > 0; --i) {
    LimitRule rule{.counter = fmt::format("limit {}", i), .measure = any_up_to(random, Measure::wall_seconds)};
    rule.per[Credential::user] = true;
    rule.hard = std::array{2, 8, 3, 3000, 2, 10, 4000, 1200}[static_cast<std::size_t>(rule.measure)];
    rule.soft = random.chance(0.5) ? rule.hard / 2 : no_limit;
    cluster.limits.push_back(rule);
  }
  for (int i = between(random, 0, 2); i > 0; --i) {
    Reservation& reservation =
        cluster.reservations.emplace_back(fmt::format("r{}", i), some_nodes(random, cluster, 0.4));
    if (random.chance(0.5)) reservation.access[Credential::user] = {"u1"};
    random.chance(0.5) ? repeat_daily(reservation, {0, 1, 2}, 600, 1500) : void(reservation.span = some_span(random));
  }
  if (random.chance(0.4))
    cluster.outages.push_back({some_nodes(random, cluster, 0.4), some_span(random), random.chance(0.5)});
  return cluster;
}

JobTable random_requests(Random& random) {
  JobTable jobs = random_jobs(random, 40, 8);
  for (Row row = 0; row < jobs.size(); ++row) {
    jobs.submit.set(row, Time(jobs.submit[row].seconds() * 50));
    jobs.runtime.set(row, jobs.runtime[row] * (random.chance(0.1) ? 90 : 47));
    jobs.limit.set(row, jobs.limit[row] * 60);
    jobs.queue.set(row, std::array{"", "a", "b"}[random.between(0, 2)]);
    jobs.qos.set(row, std::array{"", "urgent", "scavenger", "scavenger"}[random.between(0, 3)]);
    if (random.chance(0.2)) jobs.nodes.set(row, between(random, 1, 3));
    if (random.chance(0.2)) jobs.memory.set(row, 1200);
    if (random.chance(0.2)) jobs.memory_per_core.set(row, 450);
    if (random.chance(0.2)) jobs.disk.set(row, 60);
    if (random.chance(0.15)) jobs.gpus.set(row, 1);
    if (random.chance(0.15)) jobs.features.set(row, "fast");
    if (random.chance(0.2)) jobs.licenses.set(row, "solver:2");
    if (random.chance(0.1)) jobs.exclusive.set(row, 1);
    if (random.chance(0.1)) jobs.input.set(row, 40);
    if (random.chance(0.1)) jobs.data_location.set(row, "n[0-1]");
    if (!random.chance(0.1)) continue;
    jobs.groups.set(row, "node_memory=2000 + nodes=2 per_node=1 cores=2");
    jobs.cores.set(row, 5);
  }
  return jobs;
}

maui::Rules random_maui_rules(Random& random) {
  using maui::Term;
  maui::Rules rules;
  rules.poll_interval = between(random, 5, 40);
  rules.allows_groups = true;
  rules.allows_negative_priority = random.chance(0.2);
  rules.backfill = any_up_to(random, maui::Backfill::preempt);
  rules.backfill_metric = any_up_to(random, maui::BackfillMetric::core_seconds);
  rules.reserving = any_up_to(random, maui::Reserving::never);
  rules.buckets[0].depth = between(random, 1, 3);
  rules.allocation = any_up_to(random, maui::Allocation::data);
  rules.resumes_search = random.chance(0.3);
  rules.preemption = any_up_to(random, Preemption::cancel);
  rules.defer_time = 200;
  rules.usage = any_up_to(random, maui::Usage::dedicated_equivalents);
  rules.windows = {600, 3, 0.5};
  for (const Term term :
       {Term::xfactor, Term::cores, Term::fs_user, Term::qos, Term::user_jobs, Term::bypass, Term::staging}) {
    if (random.chance(0.4)) rules[term] = {random.uniform(-2, 20), random.chance(0.2) ? 3 : forever};
  }
  rules.credentials[Credential::user]["DEFAULT"].share = {maui::ShareTarget::Kind::both_ways, 30};
  if (random.chance(0.3))
    rules.credentials[Credential::qos] = {{"urgent", {.priority = 50, .is_preemptor = true}},
                                          {"scavenger", {.is_preemptee = true}}};
  return rules;
}

JobTable replay(const JobTable& jobs, const Cluster& cluster, const SchedulerRules& rules,
                const PolicyFactory& policy) {
  SiteHarness harness(jobs);
  ClusterSite site(harness.engine, harness.ledger, std::make_shared<Cluster>(cluster), rules, policy);
  harness.feed(site);
  harness.engine.run();
  for (Row job = 0; job < jobs.size(); ++job) {
    if (harness.ledger.is_over(job)) continue;
    // A job can be within a limit as it is asked for, and above it on whichever nodes it is offered.
    EXPECT_THAT(cluster.limits, Not(IsEmpty())) << "job " << job << " is stuck";
    harness.ledger.refused(job, harness.engine.now(), JobState::held, "stuck");
  }
  JobTable runs = harness.finish();
  EXPECT_THAT(audit_jobs(jobs, runs), IsEmpty());
  EXPECT_THAT(audit_cluster(runs, cluster, rules), IsEmpty());
  return runs;
}

TEST(Cluster, NodesOfOneCoreScheduleAsAPoolDoes) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed, "as a pool");
    const int cores = between(random, 2, 70);
    const JobTable jobs = random_jobs(random, 30, cores);
    SchedulerRules rules{.policy = seed % 2 == 0 ? BatchPolicy::easy : BatchPolicy::fcfs, .passes = Passes::instant};
    if (random.chance(0.5)) rules.priority.xfactor = 1;
    const Cluster cluster = seed % 4 < 2 ? equal_nodes(cores, 1) : equal_nodes(1, cores);
    ASSERT_THAT(replay(jobs, cluster, rules, node_backfill_policy(rules)).start.values(),
                ElementsAreArray(NaiveScheduler(jobs, cores, rules).starts()))
        << "seed " << seed;
  }
}

TEST(Cluster, BackfillingPassesTheAuditWithEveryRuleInPlay) {
  for (std::uint64_t seed = 0; seed < 450; ++seed) {
    Random random(seed, "rules");
    const Cluster cluster = random_cluster(random);
    SchedulerRules rules{.policy = any_up_to(random, BatchPolicy::conservative),
                         .reservation_depth = between(random, 0, 3)};
    rules.estimates = any_up_to(random, Estimates::predicted);
    rules.overrun = random.chance(0.5) ? 0 : 45;
    rules.node_choice = any_up_to(random, NodeChoice::data);
    rules.preemption = any_up_to(random, Preemption::cancel);
    rules.fair_share.weight = between(random, 0, 1);
    replay(random_requests(random), cluster, rules, node_backfill_policy(rules));
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

void expect_the_same_without_shortcuts(const JobTable& jobs, const Cluster& cluster, maui::Rules rules) {
  const JobTable quick = replay(jobs, cluster, {.overrun = 45}, maui_policy(rules));
  rules.skips_quiet_iterations = false;
  const JobTable thorough = replay(jobs, cluster, {.overrun = 45}, maui_policy(rules));
  ASSERT_EQ(quick.size(), thorough.size());
  for (Row row = 0; row < quick.size(); ++row) {
    ASSERT_EQ(known_or(quick.start[row].seconds(), -1), known_or(thorough.start[row].seconds(), -1))
        << "job " << quick.id[row];
  }
}

TEST(Maui, PassesTheAuditAndSkipsOnlyIterationsThatStartNothing) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed, "maui");
    const Cluster cluster = random_cluster(random);
    const JobTable jobs = random_requests(random);
    expect_the_same_without_shortcuts(jobs, cluster, random_maui_rules(random));
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

/// Hundreds of jobs of a few shapes, which come much faster than they can run.
JobTable flood(Random& random) {
  JobTable jobs = random_jobs(random, 300, 2);
  for (Row row = 0; row < jobs.size(); ++row) {
    jobs.runtime.set(row, jobs.runtime[row] * 47);
    jobs.limit.set(row, jobs.limit[row] * 60);
    if (random.chance(0.2)) jobs.memory.set(row, 1200);
    jobs.qos.set(row, random.chance(0.2) ? "urgent" : "scavenger");
    if (jobs.cores[row] == 2 && random.chance(0.3)) jobs.cores.set(row, 5);
  }
  return jobs;
}

TEST(Maui, HidesOnlyJobsThatMakeNoDifference) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, "flood");
    Cluster cluster = random_cluster(random);
    if (!cluster.limits.empty() && random.chance(0.4)) cluster.limits.back().stage = Stage::idle;
    const JobTable jobs = flood(random);
    maui::Rules rules = random_maui_rules(random);
    rules.backfill_depth = random.chance(0.2) ? 3 : 0;
    rules.most_schedules = 50;
    rules.always_accrues = random.chance(0.3);
    rules[maui::Term::bypass] = rules[maui::Term::staging] = {};
    if (random.chance(0.3)) rules.credentials[Credential::user].clear();
    expect_the_same_without_shortcuts(jobs, cluster, rules);
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

TEST(Audit, FindsEachKindOfBrokenRule) {
  Cluster cluster = equal_nodes(2, 4);
  cluster.nodes[0].size = {4, 1, 1000, ample};
  cluster.licenses = {{"solver", 1}};
  JobTable legal;
  for (Row row = 0; row < 2; ++row) {
    legal.hosts.set(row, "n0*2");
    legal.cores.set(row, 2);
    legal.runtime.set(row, 10);
    legal.start.set(row, Time(5));
    legal.end.set(row, Time(15));
    legal.state.set(row, JobState::completed);
    legal.submit.set(row, Time(0));
  }
  ASSERT_THAT(audit_cluster(legal, cluster, {}), IsEmpty());
  const auto faults_after = [&](auto change) {
    JobTable runs = legal;
    Cluster changed = cluster;
    for (Row row = 0; row < 2; ++row) change(runs, changed, row);
    Faults faults = audit_cluster(runs, changed, {});
    for (const Faults& more : {audit_jobs(legal, runs), audit_pool(runs, {4}, 0)})
      faults.insert(faults.end(), more.begin(), more.end());
    return faults;
  };
  const auto finds = [](const char* words) { return Contains(HasSubstr(words)); };
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.memory.set(row, 600); }),
              finds("overdraws the node"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.gpus.set(row, 1); }),
              finds("overdraws the node"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.licenses.set(row, "solver"); }),
              finds("overdraws the licence"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.features.set(row, "ib"); }),
              finds("unsuitable"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.cores.set(row, 3); }),
              finds("cores in use to 6 of 4"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.limit.set(row, 8); }), finds("not cut"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.end.set(row, Time(14)); }),
              finds("its run time"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row row) { runs.eligible.set(row, Time(6)); }),
              finds("before it is free"));
  EXPECT_THAT(faults_after([](JobTable& runs, Cluster&, Row) { runs.truncate(1); }), finds("missing"));
  EXPECT_THAT(
      faults_after([](JobTable&, Cluster& machine, Row) { machine.limits = {{.counter = "MAXJOB", .hard = 1}}; }),
      finds("above MAXJOB"));
  EXPECT_THAT(faults_after([](JobTable&, Cluster& machine, Row) {
                machine.reservations = {{"r", NodeSet(2, true), {Time(14), Time(20)}}};
              }),
              finds("reservation r"));
  EXPECT_THAT(faults_after([](JobTable&, Cluster& machine, Row) {
                machine.outages = {{NodeSet(2, true), {Time(14), Time(20)}}};
              }),
              finds("is down"));
}

}  // namespace
}  // namespace gridwright
