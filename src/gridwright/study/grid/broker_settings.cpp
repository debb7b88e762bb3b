#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/study/grid/broker_settings.hpp>
#include <gridwright/study/grid/site_conditions.hpp>

namespace gridwright {
namespace {

using enum SettingType;

std::vector<Setting> experiment_settings() {
  return {
      choice_setting("strategy", names_in(strategy_kinds()), "How jobs are given to sites; see [Grids](grids.md)."),
      {"deadline", duration, "", "From the start of the user's experiment. None by default."},
      signed_setting("deadline_factor", "",
                     "In place of `deadline`: 0 for all jobs in parallel, 1 for one by one on the slowest site.", 1e6),
      {"budget", number, "", "The most that the user spends. Unlimited by default."},
      signed_setting("budget_factor", "",
                     "In place of `budget`: 0 for the cheapest sites that meet the deadline, 1 for the dearest.", 1e6),
      {"start_delay", distribution, "0", "From the user's first job to the start of the experiment."},
      positive({"jobs_per_core", number, "",
                "How many of the user's jobs may be under way at a site, for each of its cores. By default 1 under a "
                "strategy that plans ahead, else any number."}),
      choice_setting("pricing", {"posted", "tender"}, "The sites' own prices, or sealed bids for each plan."),
      {"arch", text, "", "Use only sites of this architecture."},
      {"os", text, "", "Use only sites with this operating system."},
      {.name = "min_cores", .type = integer, .help = "Use only sites with at least so many cores.", .most = 1e9},
      {"min_speed", number, "", "Use only sites of at least this mean speed."},
      baud_setting(),
      {"home", text, "", "The user's node of the platform; by default `network.home`."},
  };
}

/// A user's own amount or factor stands in place of either of the broker's.
Allowance read_allowance(const Scope& merged, const Scope& own, const std::string& amount) {
  const std::string factor = amount + "_factor";
  const Scope& source = own.has(amount) || own.has(factor) ? own : merged;
  if (source.has(amount) && source.has(factor)) {
    throw source.error(factor,
                       fmt::format("give {} or {}, not both; an empty value under --set removes one", amount, factor));
  }
  return source.has(factor) ? Allowance{source.number(factor), true} : Allowance{source.number_or(amount, forever)};
}

std::vector<Scope> own_settings(const Scope& broker, const Names& users) {
  std::vector<Scope> scopes(users.size(), broker);
  for (const Scope& entry : broker.entries("user")) {
    const NameId user = users.find(entry.name()).value_or(0);
    if (user == 0) {
      throw entry.error(
          "name", fmt::format("no job has the user {}; {}", quote(entry.name()), suggest(entry.name(), users.all())));
    }
    scopes[user] = entry;
  }
  return scopes;
}

void read_experiment(const Scope& broker, const Scope& own, const GridSetup& setup, Experiment& experiment) {
  experiment.strategy = chosen_kind(broker, "strategy", strategy_kinds());
  experiment.deadline = read_allowance(broker, own, "deadline");
  experiment.budget = read_allowance(broker, own, "budget");
  experiment.jobs_per_core =
      broker.number_or("jobs_per_core", experiment.strategy.planning == Planning::ahead ? 1 : forever);
  experiment.pricing = broker.choice<Pricing>("pricing");
  Random random(setup.seed, "start of " + experiment.user);
  experiment.start = experiment.start + std::min(Distribution(broker.text("start_delay"))(random), longest_time);
  experiment.sites = discover(
      setup.sites, {broker.text_or("arch", ""), broker.text_or("os", ""),
                    static_cast<std::int32_t>(broker.number_or("min_cores", 0)), broker.number_or("min_speed", 0)});
}

void list_reservations(const Scope& scenario, std::span<GridSite> sites) {
  const std::vector<Scope> entries = scenario.entries("site");
  if (std::ranges::none_of(entries, [](const Scope& site) { return site.has("reservation"); })) return;
  for (SiteId id = 0; id < entries.size(); ++id) {
    std::vector<std::string>& names = sites[id].reservations.emplace();
    if (!sites[id].has_queue) continue;
    for (const Scope& entry : entries[id].inheriting(scenario).entries("reservation")) names.push_back(entry.name());
  }
}

}  // namespace

Setting broker_setting() {
  std::vector<Setting> members = experiment_settings();
  members.push_back(entries_setting(
      "user", "As `broker`, for the user of this name. What it leaves out comes from there.", experiment_settings()));
  return table_setting("broker", "Gives each user a broker, which chooses the sites of the user's jobs.",
                       std::move(members));
}

Setting information_setting() {
  return table_setting(
      "information", "What brokers know of sites.",
      {
          time_setting("interval", "60", "Between updates; 0 for live figures."),
          choice_setting("predictor", names_in(predictor_kinds()),
                         "Of load and bandwidth: the last value, a moving average, exponential smoothing, or the best "
                         "so far of those."),
          count_setting("window", "5", "Values in the average.", 1000),
          {.name = "smoothing",
           .type = number,
           .fallback = "0.5",
           .help = "The weight of the newest value.",
           .least = 0.001,
           .most = 1},
      });
}

InformationRules read_information(const Scope& settings) {
  InformationRules rules{settings.number("interval"), chosen_kind(settings, "predictor", predictor_kinds())};
  if (rules.predictor.name == "last" || settings.supplied("predictor") != nullptr) return rules;
  if (rules.predictor.name != "smoothing") rules.options.window = settings.integer("window");
  if (rules.predictor.name != "average") rules.options.smoothing = settings.number("smoothing");
  return rules;
}

std::vector<Scope> brokers_by_user(const Scope& scenario, const Names& users) {
  const Scope broker = scenario.table("broker");
  std::vector<Scope> scopes = own_settings(broker, users);
  for (Scope& scope : scopes) scope = scope.inheriting(broker);
  return scopes;
}

void read_brokers(const Scope& scenario, const JobTable& jobs, GridSetup& setup) {
  const Scope broker = scenario.table("broker");
  const std::vector<Scope> own = own_settings(broker, setup.users);
  constexpr std::uint32_t none = -1;
  constexpr std::size_t most_accounts = 10'000'000;
  std::size_t accounts = 0;
  setup.experiment_of.assign(setup.users.size(), none);
  for (Row job = 0; job < jobs.size(); ++job) {
    const NameId user = jobs.user.id(job);
    if (setup.experiment_of[user] == none) {
      setup.experiment_of[user] = setup.experiments.size();
      Experiment& experiment = setup.experiments.emplace_back();
      experiment.user = jobs.user[job];
      experiment.start = jobs.ready(job);
      read_experiment(own[user].inheriting(broker), own[user], setup, experiment);
      if ((accounts += experiment.sites.size()) > most_accounts) {
        throw scenario.error("broker",
                             "the number of users times the sites that each may use is limited to 10,000,000");
      }
    }
    setup.experiments[setup.experiment_of[user]].jobs.push_back(job);
  }
  if (!jobs.reservation.empty()) list_reservations(scenario, setup.sites);
  setup.information = read_information(scenario.table("information"));
  if (!contains(setup.experiments, Pricing::tender, &Experiment::pricing)) return;
  SiteId site = 0;
  for (const Scope& entry : scenario.entries("site")) setup.sites[site++].discount = entry.number("discount");
}

}  // namespace gridwright
