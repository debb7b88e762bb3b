#include <algorithm>
#include <map>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_series = 8;

/// For each site its series. If they are too many, the last series holds all but the busiest.
std::vector<std::size_t> series_of_sites(const JobTable& jobs, std::vector<std::string>& names) {
  std::vector<std::size_t> runs(jobs.site.names().size());
  for (Row row = 0; row < jobs.size(); ++row) runs[jobs.site.id(row)] += is_known(jobs.end[row]) ? 1 : 0;
  std::vector order = indices_below<NameId>(runs.size());
  std::erase_if(order, [&](NameId site) { return runs[site] == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](NameId site) { return runs[site]; });
  const auto named = std::span(order).first(order.size() > most_series ? most_series - 1 : order.size());
  std::ranges::sort(named, natural_less, [&](NameId site) { return jobs.site.names()[site]; });
  std::vector<std::size_t> series(runs.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    series[order[rank]] = std::min(rank, most_series - 1);
    if (rank < most_series) names.emplace_back(jobs.site.names()[order[rank]]);
  }
  if (order.size() > most_series) names.back() = fmt::format("{} other sites", order.size() - most_series + 1);
  return series;
}

/// Running totals of completed jobs and of money, per site. `user` has the limits.
std::vector<Block> progress(const JobTable& jobs, std::span<const Row> rows, const Datum& user,
                            std::span<const std::size_t> series, std::span<const std::string> names) {
  TimeSteps steps{.count = 120};
  for (const Row row : rows) {
    steps.from = std::min(steps.from, jobs.submit[row]);
    steps.to = std::max(steps.to, jobs.end[row]);
  }
  if (steps.is_empty()) return {};
  std::vector<Block> charts;
  for (const bool is_money : {false, true}) {
    std::vector<std::vector<double>> added(steps.count + 1, std::vector<double>(names.size()));
    for (const Row row : rows) {
      const double jobs_done = jobs.state[row] == JobState::completed ? 1 : 0;
      added[steps.step_of(jobs.end[row]) + 1][series[jobs.site.id(row)]] +=
          is_money ? known_or(jobs.cost[row], 0) : jobs_done;
    }
    Block& chart = charts.emplace_back("lines", is_money ? "Money spent, by site" : "Jobs done, by site");
    chart.column("Time", Unit::time).with("stacked").with("axis", is_money ? "Spent" : "Jobs");
    for (const std::string& name : names) chart.column(name, is_money ? Unit::money : Unit::count);
    std::vector<double> totals(names.size());
    for (std::size_t step = 0; step <= steps.count; ++step) {
      std::vector<Datum> cells{steps.start(step).seconds()};
      for (std::size_t i = 0; i < totals.size(); ++i) cells.emplace_back(rounded(totals[i] += added[step][i]));
      chart.row(std::move(cells));
    }
    Datum limits = Datum::list();
    const Datum deadline = user["start"].number() + user["deadline"].number();
    if (!deadline.is_null()) limits.push_back(Datum().set("label", "deadline").set("x", deadline));
    if (is_money && !user["budget"].is_null())
      limits.push_back(Datum().set("label", "budget").set("y", user["budget"]));
    chart.with("limits", limits);
  }
  return charts;
}

struct LinkLoad {
  double busy_seconds = 0;
  std::vector<std::pair<double, double>> shares;  ///< By the start of their interval.
};

Block busiest_links(const Source& source, const std::map<std::string, LinkLoad>& links,
                    const std::map<double, double>& intervals) {
  constexpr std::size_t most_links = 6;
  std::vector<const std::pair<const std::string, LinkLoad>*> order;
  order.reserve(links.size());
  for (const auto& link : links) order.push_back(&link);
  std::ranges::stable_sort(order, std::greater(), [](const auto* link) { return link->second.busy_seconds; });
  Block chart("lines", "Load of the busiest links");
  chart.column("Time", Unit::time).with("axis", "Share of bandwidth").with("steps").with("wide");
  if (order.size() > most_links) {
    chart.note(fmt::format("{} of {}; links.csv has them all.", most_links, format_count(order.size(), "link")));
    order.resize(most_links);
  }
  std::map<double, std::vector<Datum>> rows;
  for (const auto& [start, end] : intervals) {
    for (const double time : {start, end}) rows.try_emplace(time, order.size() + 1, 0).first->second.front() = time;
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    chart.column(source.shown(order[i]->first), Unit::share);
    for (const auto& [start, share] : order[i]->second.shares) rows[start][i + 1] = rounded(share);
  }
  for (auto& [time, cells] : rows) chart.row(std::move(cells));
  return chart;
}

Block topology(const Source& source, const std::map<std::string, LinkLoad>& links, Seconds span) {
  Block graph("graph", "Topology, with each link's mean load");
  graph.column("Name", Unit::text).column("Kind", Unit::text).column("Mean load", Unit::share);
  graph.column("Joined to rows", Unit::text).with("wide");
  source.each_row("topology.csv", "name kind neighbours", [&](const Datum& vertex) {
    double busy = vertex["kind"].text() == "link" ? 0 : unknown<double>;
    for (const char* half : {"", "_UP", "_DOWN"}) {
      if (const auto link = links.find(vertex["name"].text() + half); link != links.end())
        busy = std::max(busy, link->second.busy_seconds);
    }
    graph.row({source.shown(vertex["name"].text()), vertex["kind"], busy / span, vertex["neighbours"]});
  });
  return std::move(
      graph.note("Circles are hosts and squares are links, as far as the routes between up to 32 hosts show them."));
}

}  // namespace

void add_brokers(Page& page, const Source& source) {
  constexpr std::size_t most_users = 100;
  const std::vector<Datum>& users = source.summary["users"].items();
  const JobTable& jobs = source.jobs;
  page.section("Sites and brokers");
  if (!users.empty()) {
    std::vector<std::vector<Row>> rows(jobs.user.names().size());
    std::vector<Row> all;
    for (Row row = 0; row < jobs.size(); ++row) {
      if (is_known(jobs.end[row])) rows[jobs.user.id(row)].push_back(all.emplace_back(row));
    }
    std::vector<std::string> sites;
    const std::vector<std::size_t> series = series_of_sites(jobs, sites);
    Picker choice;
    for (const Datum& user : std::span(users).first(std::min(users.size(), most_users))) {
      const std::string& name = user["user"].text();
      const std::optional<NameId> id = name.empty() ? 0 : jobs.user.names().find(name);
      if (id) choice.add(name.empty() ? "(none)" : name, progress(jobs, rows[*id], user, series, sites));
    }
    if (users.size() > 1) choice.add("All users together", progress(jobs, all, {}, series, sites));
    page.add(choice.take("User", users.size() > most_users
                                     ? fmt::format("Only the first {} have charts of their own.", most_users)
                                     : ""));
  }
  page.add(records_table(
      "Users", users,
      "user strategy jobs on_time deadline budget spent time_utilization completion_factor budget_utilization"));
  if (source.summary["sites"].items().size() > 1) page.add(records_table("Sites", source.summary["sites"].items()));
}

void add_imbalance(Page& page, const Source& source) {
  Block chart("lines", "Imbalance over time");
  Block loads("lines", "Load of the nodes");
  chart.column("Time", Unit::time).column("Imbalance", Unit::number);
  loads.column("Time", Unit::time).with("axis", "Tasks");
  for (const char* label : {"Highest", "Mean", "Lowest"}) loads.column(label, Unit::number);
  source.each_row("imbalance.csv", "", [&](const Datum& row) {
    chart.row({row["time"], row["imbalance"]});
    loads.row({row["time"], row["max_load"], row["mean_load"], row["min_load"]});
  });
  page.section("Load balancing");
  page.add(chart);
  page.add(loads);
}

void add_network(Page& page, const Source& source) {
  std::map<std::string, LinkLoad> links;
  std::map<double, double> intervals;
  source.each_row("links.csv", "link", [&](const Datum& row) {
    const double start = row["start"].number();
    const double end = row["end"].number();
    if (!is_known(end - start)) return;
    LinkLoad& load = links[row["link"].text()];
    load.busy_seconds += row["utilization"].number() * (end - start);
    load.shares.emplace_back(start, row["utilization"].number());
    intervals[start] = end;
  });
  if (intervals.empty()) return;
  page.section("Network");
  page.add(topology(source, links, intervals.rbegin()->second - intervals.begin()->first));
  page.add(busiest_links(source, links, intervals));
}

}  // namespace gridwright
