#include <algorithm>
#include <utility>

#include <gridwright/analysis/cluster_audit.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/batch/cluster/cluster_site.hpp>
#include <gridwright/batch/cluster/node_backfill.hpp>
#include <gridwright/batch/own/own_cluster_policy.hpp>
#include <gridwright/batch/pool_site.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/model/cluster/implied_nodes.hpp>
#include <gridwright/study/batch/batch_site.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/batch/dialect.hpp>
#include <gridwright/study/batch/node_settings.hpp>
#include <gridwright/study/batch/request_check.hpp>
#include <gridwright/study/batch/rule_settings.hpp>
#include <gridwright/study/batch/scheduler_settings.hpp>

namespace gridwright {
namespace {

/// Decides what one space-shared site is: a pool if nothing about it needs nodes, since that is several times faster.
class SitePlanner {
 public:
  SitePlanner(const Scope& scenario, const Scope& site, std::string name, const Workload& workload,
              std::vector<std::string>& notices, std::shared_ptr<const Pace> pace)
      : scenario_(scenario),
        site_(site),
        scheduler_(site.table("scheduler")),
        nodes_(site.entries("nodes")),
        name_(std::move(name)),
        workload_(workload),
        notices_(notices),
        pace_(std::move(pace)),
        config_(read_config_source(scenario, workload.other_files.get())),
        estimates_(scenario.table("workload").choice<Estimates>("estimates")) {}

  SitePlan plan() {
    policy_ = config_.dialect != nullptr && !scheduler_.has("policy") ? std::string(config_.dialect->name)
                                                                      : scheduler_.text("policy");
    const auto named = std::ranges::find(dialects(), policy_, &Dialect::name);
    const Dialect* own = named == dialects().end() ? nullptr : &*named;
    if (own != nullptr && config_.dialect != nullptr && own != config_.dialect) {
      throw scheduler_.error("policy", fmt::format("the configuration files are {}'s", config_.dialect->name));
    }
    if (own != nullptr) config_.dialect = own;
    const bool jobs_need_nodes = !nodes_.empty() && !is_resized() && !node_requests_in(workload_.jobs).empty();
    const bool needs_nodes = config_.dialect != nullptr || has_rules(site_) || asks_for_nodes(scheduler_) ||
                             jobs_need_nodes || describes_real_nodes(nodes_);
    return needs_nodes ? plan_cluster(own != nullptr) : plan_pool();
  }

 private:
  /// `cores` stands in for the nodes of an only site.
  [[nodiscard]] bool is_resized() const { return scenario_.has("cores") && scenario_.entries("site").size() <= 1; }

  std::int32_t implied_cores() {
    if (is_resized()) return static_cast<std::int32_t>(scenario_.integer("cores"));
    if (!name_.empty()) throw site_.error("nodes", "a site needs some nodes");
    if (workload_.cores) return *workload_.cores;
    if (workload_.jobs.start.empty()) {
      throw InputError(
          "the machine's size is not known, and these jobs have no start times to tell it from; give --cores");
    }
    const double peak = std::min(peak_cores(workload_.jobs), most_cores);
    notices_.push_back(fmt::format(
        "the log does not state the machine's size, so its peak use of {} cores is taken; --cores sets another",
        format_number(peak)));
    return static_cast<std::int32_t>(peak);
  }

  void note_unused(std::vector<std::string_view> columns) {
    if (!columns.empty())
      notices_.push_back(fmt::format("the machine is only a count of cores, so these requests are not looked at: {}",
                                     join(columns, ", ")));
  }

  [[nodiscard]] OwnRules own_rules() const {
    const bool draws = scheduler_.supplied("policy") != nullptr;
    return read_own_rules(scheduler_, Random(draws ? scenario_.integer("seed") : 0, "scheduler of " + name_));
  }

  SitePlan plan_pool() {
    double cores = 0;
    for (const Scope& entry : nodes_) cores += entry.number("count") * entry.number("cores");
    if (nodes_.empty() || is_resized()) cores = implied_cores();
    if (cores < 1 || cores > most_cores) throw site_.error("nodes", "a site has from 1 to 1,000,000,000 cores");
    std::vector<std::string_view> unused = node_requests_in(workload_.jobs);
    if (!workload_.jobs.licenses.empty()) unused.emplace_back("licenses");
    if (!workload_.jobs.reservation.empty()) unused.emplace_back("reservation");
    if (name_.empty() || is_resized()) note_unused(unused);

    const Pool pool{static_cast<std::int32_t>(cores), nodes_.empty() ? 1 : nodes_.front().number("speed")};
    const SchedulerRules rules = read_scheduler_rules(scheduler_, estimates_, false);
    return {name_, policy_, pool.cores,
            [pool, rules, own = own_rules(), pace = pace_](Engine& engine, Ledger& ledger) {
              return std::make_unique<PoolSite>(engine, ledger, pool, rules, pace, own);
            },
            [pool, rules, pace = pace_](const JobTable& runs) {
              return audit_pool(runs, pool, rules.overrun, pace == nullptr);
            }};
  }

  /// The scenario's nodes, or else a count of cores: as one node, unless something must tell the cores apart.
  void supply_nodes(Cluster& cluster) {
    add_nodes(std::exchange(nodes_, {}), cluster);
    if (!cluster.nodes.empty()) return;
    const std::int32_t cores = implied_cores();
    const bool is_split = config_.dialect != nullptr || has_rules_on_nodes(site_);
    if (is_split && std::cmp_greater(cores, most_hosts))
      throw InputError("a cluster has at most {}; describe them with `nodes`", format_count(most_hosts, "node"));
    cluster.counts_cores_only = true;
    cluster.nodes.resize(is_split ? cores : 1);
    for (std::size_t i = 0; i < cluster.nodes.size(); ++i) cluster.nodes[i].name = fmt::format("n{}", i + 1);
    cluster.nodes.front().size.cores = is_split ? 1 : cores;
    note_unused(node_requests_in(workload_.jobs));
  }

  Configuration configure(Cluster& cluster, bool uses_own_scheduler) {
    const std::vector<Override> overrides = config_overrides(scenario_);
    ConfigRequest request{config_.files,
                          overrides,
                          [this](Cluster& empty) { supply_nodes(empty); },
                          &workload_.jobs,
                          static_cast<std::uint64_t>(scenario_.integer("seed")),
                          uses_own_scheduler};
    if (scheduler_.has("node_choice")) request.node_choice = scheduler_.choice<NodeChoice>("node_choice");
    Configuration configuration = config_.dialect->load(request, cluster);
    for (std::string& notice : configuration_notices(configuration)) {
      if (!contains(notices_, notice)) notices_.push_back(std::move(notice));
    }
    return configuration;
  }

  SitePlan plan_cluster(bool uses_own_scheduler) {
    Cluster cluster{.zone = workload_.zone, .origin = workload_.jobs.origin, .opening = workload_.opening};
    Configuration configuration;
    if (config_.dialect != nullptr) {
      configuration = configure(cluster, uses_own_scheduler);
    } else {
      supply_nodes(cluster);
    }
    for (const Scope& entry : nodes_) {
      if (entry.has("like")) continue;
      if (!entry.has("cores") && cluster.cores() > std::ssize(cluster.nodes)) {
        notices_.push_back(fmt::format("the nodes {0} have one core each; give nodes.{1}.cores, or nodes.{1}.like={2}",
                                       quote(entry.name()), printable(entry.name()), printable(cluster.nodes[0].name)));
      }
      if (cluster.partitions.size() < 2) continue;
      notices_.push_back(
          fmt::format("the nodes {} join every partition; nodes.{}.like=NODE gives them those of one node",
                      quote(entry.name()), printable(entry.name())));
    }
    add_nodes(nodes_, cluster);
    add_rules(site_, cluster);
    check_requests(workload_.jobs, cluster, notices_);
    join_implied_nodes(cluster);
    if (cluster.cores() > static_cast<std::int64_t>(most_cores))
      throw InputError("a site has at most 1,000,000,000 cores");

    SchedulerRules rules = uses_own_scheduler ? SchedulerRules{.estimates = estimates_}
                                              : read_scheduler_rules(scheduler_, estimates_, true);
    rules.overrun = config_.dialect != nullptr ? scheduler_.number_or("overrun", configuration.overrun) : rules.overrun;
    const auto policy_for = [rules, own = uses_own_scheduler ? OwnRules() : own_rules(),
                             configured = uses_own_scheduler ? configuration.policy : nullptr](const JobTable& jobs) {
      if (configured) return configured;
      return own.scheduler ? own_cluster_policy(own, rules.node_choice, jobs)
                           : node_backfill_policy(rules, own.score(jobs));
    };
    const auto machine = std::make_shared<const Cluster>(std::move(cluster));
    return {name_,
            policy_,
            static_cast<std::int32_t>(machine->cores()),
            [machine, rules, policy_for, pace = pace_](Engine& engine, Ledger& ledger) {
              return std::make_unique<ClusterSite>(engine, ledger, machine, rules, policy_for(ledger.jobs()), pace);
            },
            [machine, rules, pace = pace_](const JobTable& runs) {
              return audit_cluster(runs, *machine, rules, pace == nullptr);
            },
            true};
  }

  const Scope& scenario_;
  const Scope& site_;
  Scope scheduler_;
  std::vector<Scope> nodes_;  ///< Those that are not yet part of the cluster.
  std::string name_;
  const Workload& workload_;
  std::vector<std::string>& notices_;
  std::shared_ptr<const Pace> pace_;
  ConfigSource config_;
  Estimates estimates_;
  std::string policy_;
};

std::vector<Setting> machine_settings() {
  std::vector<Setting> settings = rule_settings();
  settings.insert(settings.begin(), {scheduler_setting(), nodes_setting()});
  return settings;
}

}  // namespace

std::vector<Setting> batch_scenario_settings() {
  std::vector<Setting> settings = configuration_settings();
  settings.insert(
      settings.begin(),
      count_setting("cores", "",
                    "The machine as a count of cores. By default the size that the log states, else its peak use.",
                    most_cores));
  append_all(settings, machine_settings());
  return settings;
}

std::vector<Setting> batch_site_settings() {
  std::vector<Setting> settings = machine_settings();
  for (Setting& setting : settings)
    setting.help = "As at the top of the scenario, for this site alone. What a site leaves out comes from there.";
  return settings;
}

SitePlan plan_implied_site(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices) {
  return SitePlanner(scenario, scenario, "", workload, notices, nullptr).plan();
}

SitePlan plan_batch_site(const Scope& scenario, const Scope& site, const Workload& workload,
                         std::vector<std::string>& notices, const std::shared_ptr<const Pace>& pace) {
  return SitePlanner(scenario, site.inheriting(scenario), site.name(), workload, notices, pace).plan();
}

}  // namespace gridwright
