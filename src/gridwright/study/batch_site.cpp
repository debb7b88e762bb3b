#include <gridwright/analysis/metrics.hpp>
#include <gridwright/batch/pool_site.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/study/batch_site.hpp>
#include <gridwright/study/scheduler_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr double most_cores = 1e9;

SitePlan plan_pool(std::string name, Pool pool, const Scope& scheduler, const Scope& scenario,
                   const std::shared_ptr<const Pace>& pace) {
  const SchedulerRules rules =
      read_scheduler_rules(scheduler, scenario.table("workload").choice<Estimates>("estimates"));
  return {std::move(name), scheduler.text("policy"), pool.cores,
          [=](Engine& engine, Ledger& ledger) { return std::make_unique<PoolSite>(engine, ledger, pool, rules, pace); },
          [=](const JobTable& runs) { return audit_pool(runs, pool, rules.overrun, pace == nullptr); }};
}

std::int32_t implied_cores(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices) {
  if (scenario.has("cores")) return static_cast<std::int32_t>(scenario.integer("cores"));
  if (workload.cores) return *workload.cores;
  if (workload.logged.start.empty()) {
    throw InputError(
        "the machine's size is not known, and these jobs have no start times to tell it from; give --cores");
  }
  const double peak = std::min(peak_cores(workload.logged), most_cores);
  notices.push_back(
      fmt::format("the log does not state the machine's size, so its peak use of {} cores is taken; "
                  "--cores sets another",
                  format_number(peak)));
  return static_cast<std::int32_t>(peak);
}

Pool read_pool(const Scope& site) {
  double cores = 0;
  double speed = 0;
  for (const Scope& nodes : site.entries("nodes")) {
    if (cores > 0 && nodes.number("speed") != speed) throw nodes.error("speed", "the nodes of a pool have one speed");
    cores += nodes.number("count") * nodes.number("cores");
    speed = nodes.number("speed");
  }
  if (cores < 1 || cores > most_cores) throw site.error("nodes", "a site has from 1 to 1,000,000,000 cores");
  return {static_cast<std::int32_t>(cores), speed};
}

}  // namespace

std::vector<Setting> batch_scenario_settings() {
  return {{.name = "cores",
           .type = integer,
           .help = "The machine as one pool of cores. By default the size that the log states, else its peak use.",
           .least = 1,
           .most = most_cores},
          scheduler_setting()};
}

std::vector<Setting> batch_site_settings() {
  Setting scheduler = scheduler_setting();
  scheduler.help = "As `scheduler`, for this site alone. What it leaves out comes from there.";
  return {
      entries_setting("nodes", "Some equal nodes.",
                      {
                          {.name = "count", .type = integer, .fallback = "1", .help = "How many.", .most = most_cores},
                          {.name = "speed",
                           .type = number,
                           .fallback = "1",
                           .help = "Operations a second, per core. A job's `work` is divided by it.",
                           .must_be_positive = true},
                          {.name = "cores",
                           .type = integer,
                           .fallback = "1",
                           .help = "Cores of each.",
                           .least = 1,
                           .most = most_cores},
                      }),
      scheduler};
}

SitePlan plan_implied_site(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices) {
  return plan_pool("", {implied_cores(scenario, workload, notices)}, scenario.table("scheduler"), scenario, nullptr);
}

SitePlan plan_batch_site(const Scope& scenario, const Scope& site, const Workload& /*workload*/,
                         std::vector<std::string>& /*notices*/, const std::shared_ptr<const Pace>& pace) {
  Pool pool = read_pool(site);
  if (scenario.has("cores") && scenario.entries("site").size() == 1)
    pool.cores = static_cast<std::int32_t>(scenario.integer("cores"));
  return plan_pool(site.name(), pool, site.table("scheduler").inheriting(scenario.table("scheduler")), scenario, pace);
}

}  // namespace gridwright
