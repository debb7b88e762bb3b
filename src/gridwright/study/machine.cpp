#include <algorithm>

#include <gridwright/analysis/grid_audit.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/engine/cpu/shared_site.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/study/batch/batch_site.hpp>
#include <gridwright/study/batch/node_settings.hpp>
#include <gridwright/study/grid/site_conditions.hpp>
#include <gridwright/study/machine.hpp>

namespace gridwright {
namespace {

enum class Sharing : std::uint8_t { space, time, fair };

double count_of(const Scope& nodes) {
  const bool is_host_list = nodes.name().find_first_of("[,") != std::string::npos;
  return nodes.number_or("count", is_host_list ? static_cast<double>(expand_host_list(nodes.name()).size()) : 1);
}

/// The nodes of shared sites are only counted, and cost nothing.
void check_size_of_grid(const Scope& scenario) {
  double total = 0;
  for (const Scope& site : scenario.entries("site")) {
    if (site.choice<Sharing>("sharing") != Sharing::space) continue;
    for (const Scope& nodes : site.inheriting(scenario).entries("nodes")) {
      if ((total += count_of(nodes)) > Platform::most_nodes)
        throw nodes.error("count", "all sites together may have at most " + format_count(Platform::most_nodes, "node"));
    }
  }
}

/// Fills in the site's cores, speeds and equipment, and returns a pool for each speed in the order first listed.
/// It reads no defaults into the entries: those of a queue may take theirs from another node.
std::vector<Pool> describe_nodes(const Scope& settings, GridSite& site) {
  std::vector<Pool> pools;
  NodeEquipment equipment;
  double total = 0;
  for (const Scope& nodes : settings.entries("nodes")) {
    const double cores = count_of(nodes) * nodes.number_or("cores", 1);
    if ((total += cores) > most_cores) throw settings.error("nodes", "a site has at most 1,000,000,000 cores");
    if (nodes.has("like") && !site.has_queue) throw nodes.error("like", "only a space-shared site's nodes copy others");
    if (cores == 0 || (nodes.has("like") && !nodes.has("speed"))) continue;
    const double speed = nodes.number_or("speed", 1);
    if (!contains(pools, speed, &Pool::speed)) pools.push_back({0, speed});
    std::ranges::find(pools, speed, &Pool::speed)->cores += static_cast<std::int32_t>(cores);
    equipment.memory = std::max(equipment.memory, nodes.number_or("memory", forever));
    equipment.gpus = std::max(equipment.gpus, nodes.number_or("gpus", 0));
    if (nodes.has("features")) append_all(equipment.features, nodes.list("features"));
  }
  if (pools.empty()) return pools;
  double power = 0;
  for (const Pool& pool : pools) {
    site.cores += pool.cores;
    power += pool.cores * pool.speed;
  }
  site.slowest = std::ranges::min(pools, {}, &Pool::speed).speed;
  site.speed = pools.size() == 1 ? site.slowest : power / site.cores;
  site.widest_job = std::ranges::max(pools, {}, &Pool::cores).cores;
  site.equipment = std::move(equipment);
  return pools;
}

SitePlan plan_shared_site(const GridSite& site, Sharing sharing, const std::vector<Pool>& pools) {
  const CpuSharing rule = sharing == Sharing::time ? CpuSharing::time : CpuSharing::fair;
  return {site.name, sharing == Sharing::time ? "time sharing" : "fair sharing", site.cores,
          [rule, pools, pace = site.pace](Engine& engine, Ledger& ledger) {
            return std::make_unique<SharedSite>(engine, ledger, rule, pools, pace);
          },
          [pools, is_steady = !site.pace](const JobTable& runs) { return audit_shared(runs, pools, is_steady); }};
}

void add(SiteList& machine, SitePlan plan, GridSite site) {
  if (plan.cores != site.cores) site.equipment.reset();
  if (site.has_queue) site.cores = site.widest_job = plan.cores;
  site.has_rules = plan.has_rules;
  site.build = plan.build;
  machine.is_grid |= !site.has_queue || !site.is_free() || site.failure.can_fail();
  machine.plans.push_back(std::move(plan));
  machine.sites.push_back(std::move(site));
}

void add_site(SiteList& machine, const Scope& scenario, const Scope& entry, const Workload& workload,
              std::vector<std::string>& notices) {
  GridSite site{entry.name()};
  const auto sharing = entry.choice<Sharing>("sharing");
  site.has_queue = sharing == Sharing::space;
  const std::vector<Pool> pools = describe_nodes(entry.inheriting(scenario), site);
  if (pools.empty() && !site.has_queue) throw entry.error("nodes", "a site needs at least one core");
  read_site_conditions(scenario, entry, workload, site);
  std::optional<Workload> local;
  if (site.has_queue && keeps_local_time(entry)) {
    // So that its reservations go by the same calendar as its load and prices.
    local = workload;
    local->zone = site.clock.zone;
    local->jobs.origin = site.clock.origin;
  }
  SitePlan plan = site.has_queue ? plan_batch_site(scenario, entry, local ? *local : workload, notices, site.pace)
                                 : plan_shared_site(site, sharing, pools);
  machine.is_grid |= entry.has("baud") || entry.has("price");
  add(machine, std::move(plan), std::move(site));
}

void add_hosts(SiteList& machine, const Scope& scenario, const Platform& platform) {
  for (Endpoint node = 0; node < platform.nodes().size(); ++node) {
    const Platform::Host& host = platform.nodes()[node].host;
    if (host.cores == 0) continue;
    GridSite site{std::string(platform.node_name(node)), host.cores, host.cores, false, host.speed, host.speed};
    site.endpoint = node;
    site.failure.trace = host.state_trace;
    read_failure_and_pace(scenario.table("failure"), host.speed_trace, {}, site);
    SitePlan plan = plan_shared_site(site, Sharing::fair, {{host.cores, host.speed}});
    add(machine, std::move(plan), std::move(site));
  }
  if (machine.sites.empty()) throw scenario.error("platform", "there are jobs, but no hosts or sites to run them");
}

}  // namespace

Setting site_setting() {
  std::vector<Setting> members{choice_setting(
      "sharing", {"space", "time", "fair"},
      "Jobs wait in a queue for cores of their own; or all run at once, by GridSim's rule or with equal shares.")};
  append_all(members, site_condition_settings());
  append_all(members, batch_site_settings());
  return entries_setting("site", "A machine. With several, a job goes to the one in its `site` column, or by a broker.",
                         std::move(members));
}

SiteList plan_machine(const Scope& scenario, const Workload& workload, const Platform* platform,
                      std::vector<std::string>& notices) {
  SiteList machine;
  if (workload.jobs.size() == 0) return machine;
  if (scenario.entries("site").size() > 1) check_size_of_grid(scenario);
  for (const Scope& site : scenario.entries("site")) add_site(machine, scenario, site, workload, notices);
  if (!machine.sites.empty()) return machine;
  if (platform != nullptr) {
    add_hosts(machine, scenario, *platform);
    return machine;
  }
  GridSite site;
  describe_nodes(scenario, site);
  if (scenario.has("failure")) read_failure_and_pace(scenario.table("failure"), nullptr, {}, site);
  if (site.pace) throw scenario.table("failure").error("checkpoint_cost", "this needs the machine as a [[site]]");
  add(machine, plan_implied_site(scenario, workload, notices), std::move(site));
  return machine;
}

}  // namespace gridwright
