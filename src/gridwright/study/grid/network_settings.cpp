#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/study/grid/broker_settings.hpp>
#include <gridwright/study/grid/network_settings.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/grid/site_conditions.hpp>

namespace gridwright {
namespace {

using enum SettingType;

bool has_data(const JobTable& jobs, Row job) { return jobs.input[job] > 0 || jobs.output[job] > 0; }

void give_ports(const Scope& scenario, GridSetup& setup) {
  setup.port_rates.assign(setup.sites.size(), forever);
  SiteId id = 0;
  for (const Scope& site : scenario.entries("site")) {
    setup.sites[id].endpoint = id;
    setup.port_rates[id++] = read_baud(site);
  }
  for (const Scope& broker : brokers_by_user(scenario, setup.users)) {
    setup.homes.push_back(setup.port_rates.size());
    setup.port_rates.push_back(read_baud(broker));
  }
  if (std::isinf(std::ranges::min(setup.port_rates))) setup.port_rates.clear();
}

void place_sites(const Scope& scenario, GridSetup& setup) {
  SiteId id = 0;
  for (const Scope& site : scenario.entries("site")) {
    if (!site.has("node") && !setup.platform->find_node(site.name())) {
      throw site.error(
          "node", fmt::format("the platform has no node {}; name the one that this site is at", quote(site.name())));
    }
    setup.sites[id++].endpoint =
        site.has("node") ? read_node(site, "node", *setup.platform) : setup.platform->node_named(site.name());
  }
}

void place_users(const Scope& scenario, const JobTable& jobs, GridSetup& setup, std::vector<std::string>& notices) {
  const Scope network = scenario.table("network");
  std::vector<bool> needs_home(setup.users.size());
  for (Row job = 0; job < jobs.size(); ++job)
    needs_home[jobs.user.id(job)] = needs_home[jobs.user.id(job)] || has_data(jobs, job);
  const Endpoint usual =
      network.has("home") ? read_node(network, "home", *setup.platform) : setup.sites.front().endpoint;
  bool is_guessed = false;
  for (const Scope& broker : brokers_by_user(scenario, setup.users)) {
    is_guessed |= needs_home[setup.homes.size()] && !broker.has("home") && !network.has("home");
    setup.homes.push_back(broker.has("home") ? read_node(broker, "home", *setup.platform) : usual);
  }
  if (!is_guessed) return;
  notices.push_back(fmt::format("jobs' data is taken to be at {}; network.home names another node",
                                quote(setup.platform->node_name(usual))));
}

/// Between every user who has data and each site that it could go to.
void check_staging_routes(const Scope& scenario, const JobTable& jobs, const GridSetup& setup) {
  RouteFinder routes(*setup.platform);
  std::set<std::pair<Endpoint, Endpoint>> checked;
  const auto check = [&](Row job, Endpoint from, Endpoint to) {
    if (!checked.emplace(from, to).second) return;
    try {
      routes.require(from, to);
    } catch (const InputError& fault) {
      throw scenario.error("platform", fmt::format("for the data of job {}, {}", quote(jobs.id[job]), fault.what()));
    }
  };
  const auto check_site = [&](Row job, SiteId site) {
    const Endpoint home = setup.homes[jobs.user.id(job)];
    if (jobs.input[job] > 0) check(job, home, setup.sites[site].endpoint);
    if (jobs.output[job] > 0) check(job, setup.sites[site].endpoint, home);
  };
  std::set<std::tuple<NameId, bool, bool>> brokered;
  for (Row job = 0; job < jobs.size(); ++job) {
    if (!has_data(jobs, job)) continue;
    if (setup.pins[job] != no_site) {
      check_site(job, setup.pins[job]);
    } else if (brokered.emplace(jobs.user.id(job), jobs.input[job] > 0, jobs.output[job] > 0).second) {
      for (const SiteId site : setup.experiments.empty()
                                   ? discover(setup.sites, {})
                                   : setup.experiments[setup.experiment_of[jobs.user.id(job)]].sites)
        check_site(job, site);
    }
  }
  for (const JobControl& control : setup.controls) {
    if (control.site != no_site) check_site(control.job, control.site);
  }
}

void read_flows(const Scope& scenario, const JobTable& jobs, GridSetup& setup) {
  const Scope network = scenario.table("network");
  setup.flow_rules = {flow_models[network.choice<std::size_t>("model")], network.text("on_failure") == "reroute",
                      static_cast<std::size_t>(network.integer("load_intervals"))};
  if (setup.flow_rules.model.has_equal_shares && setup.flow_rules.reroutes)
    throw network.error("on_failure", "under the model 'optorsim' a flow waits for its link, and cannot be rerouted");
  RouteFinder routes(*setup.platform);
  for (const Scope& entry : network.entries("background")) {
    const Endpoint from = read_node(entry, "from", *setup.platform);
    const Endpoint to = read_node(entry, "to", *setup.platform);
    static_cast<void>(entry.parsed("to", [&](const std::string& /*name*/) { return routes.require(from, to); }));
    setup.background.push_back(
        {entry.name(), from, to, read_spell(entry, "interval"), Distribution(entry.text("bytes"))});
  }
  const Scope workload = scenario.table("workload");
  if (!workload.has("transfers")) return;
  Input table(workload.text("transfers"));
  setup.transfers = read_transfers(table, *setup.platform, read_options(scenario), jobs.size() > 0 ? jobs.origin : 0);
  setup.begin = std::min(setup.begin, std::ranges::min(setup.transfers, std::less(), &Transfer::start).start);
}

}  // namespace

Setting network_setting() {
  return table_setting(
      "network", "How transfers share the links of the platform.",
      {
          choice_setting("model", names_in(flow_models),
                         "SimGrid's model of TCP, or OptorSim's equal shares; see [Networks](network.md)."),
          {"home", text, "", "The node that jobs' input comes from and output goes to; by default the first site's."},
          choice_setting("on_failure", {"fail", "reroute"}, "What a flow does when a link of its route is down."),
          {.name = "load_intervals",
           .type = integer,
           .fallback = "64",
           .help = "The most intervals that `links.csv` divides the run into; 0 keeps no loads.",
           .most = 1e5},
          entries_setting("background", "Other people's transfers, for as long as the run lasts.",
                          {
                              {"from", text, "", "A node."},
                              {"to", text, "", "Another."},
                              {"interval", distribution, "", "From the start of one to the next."},
                              {"bytes", distribution, "", "The size of each."},
                          }),
      });
}

Setting transfers_setting() {
  return {"transfers", path, "", "A table of `src,dst,bytes,start` to send over the platform, with or without jobs."};
}

void read_network(const Scope& scenario, const JobTable& jobs, GridSetup& setup, std::vector<std::string>& notices) {
  if (setup.platform) {
    if (jobs.size() > 0) {
      place_sites(scenario, setup);
      place_users(scenario, jobs, setup, notices);
      check_staging_routes(scenario, jobs, setup);
    }
    read_flows(scenario, jobs, setup);
  } else if (scenario.table("workload").has("transfers")) {
    throw scenario.table("workload").error("transfers", "transfers need a [platform] to cross");
  } else {
    give_ports(scenario, setup);
  }
  for (NameId user = 0; user < setup.experiment_of.size(); ++user) {
    if (setup.experiment_of[user] < setup.experiments.size())
      setup.experiments[setup.experiment_of[user]].home = setup.homes[user];
  }
}

}  // namespace gridwright
