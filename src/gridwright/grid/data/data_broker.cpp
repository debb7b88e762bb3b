#include <algorithm>
#include <tuple>

#include <gridwright/grid/data/data_broker.hpp>

namespace gridwright {

DataBroker::DataBroker(Grid& grid, Replicas& replicas, const DataRules& rules, std::span<const Endpoint> homes,
                       std::uint64_t seed)
    : grid_(grid),
      replicas_(replicas),
      layout_(replicas.layout()),
      rules_(rules),
      homes_(homes),
      random_(seed, "data broker"),
      backlogs_(grid.sites().size()),
      slowness_(layout_.stores.size()),
      alarm_(grid.engine(), Phase::last, Callback::to<&DataBroker::send_held>(this)) {
  grid.ledger().on_end([this](Row /*job*/) {
    if (!held_.empty()) alarm_.set(grid_.engine().now());
  });
}

void DataBroker::submit(Row job) {
  held_.push_back(job);
  if (held_.size() == 1) send_held(0);
}

void DataBroker::send_held(std::uint64_t /*unused*/) {
  for (; !held_.empty(); held_.pop_front()) {
    const Row job = held_.front();
    if (grid_.ledger().is_over(job)) continue;
    const SiteId site = grid_.pin(job) != no_site ? grid_.pin(job) : choose(job);
    if (site == no_site) return;
    next_in_turn_ = (site + 1) % backlogs_.size();
    if (rules_.broker == SiteChoice::queue_access_cost) {
      backlogs_[site].jobs.push_back(job);
      ++backlogs_[site].sets[layout_.jobs[job].set];
    }
    const Endpoint home = homes_[grid_.ledger().jobs().user.id(job)];
    grid_.send(job, {site, home, grid_.sites()[site].price_at(grid_.engine().now())});
  }
}

SiteId DataBroker::choose(Row job) {
  SiteId best = no_site;
  std::tuple<bool, Score, double> lowest;
  for (const SiteId site : layout_.site_sets[layout_.jobs[job].sites]) {
    if (grid_.load(site) - grid_.sites()[site].cores >= rules_.max_queue) continue;
    ++scorings_;
    const double tie = random_.uniform();
    const bool is_down = grid_.information().report(site).cores == 0;
    const bool has_rival = best != no_site && std::get<0>(lowest) <= is_down;
    const std::tuple rank(is_down, score(job, site, has_rival ? std::get<1>(lowest).first : forever), tie);
    if (best != no_site && !(rank < lowest)) continue;
    best = site;
    lowest = rank;
  }
  return best;
}

DataBroker::Score DataBroker::score(Row job, SiteId site, double ceiling) {
  const std::uint32_t set = layout_.jobs[job].set;
  const auto sites = static_cast<SiteId>(backlogs_.size());
  const auto absent = [&](bool by_size) {
    double sum = 0;
    for (const FileId file : layout_.file_sets[set]) {
      if (!replicas_.is_whole(site, file)) sum += by_size ? replicas_.bytes(file) : 1;
      if (sum > ceiling) break;
    }
    return sum;
  };
  switch (rules_.broker) {
    case SiteChoice::traversal_time:
      return {traversal_time(job, site, ceiling), 0};
    case SiteChoice::random:
      break;
    case SiteChoice::round_robin:
      return {(site + sites - next_in_turn_) % sites, 0};
    case SiteChoice::local:
      return {(std::max<NameId>(grid_.ledger().jobs().user.id(job), 1) - 1) % sites == site ? 0 : 1, 0};
    case SiteChoice::shortest_queue:
      return {waiting(site), 0};
    case SiteChoice::data_present:
      return {absent(true), waiting(site)};
    case SiteChoice::most_files:
      return {absent(false), 0};
    case SiteChoice::most_files_queue:
      return {absent(false), waiting(site)};
    case SiteChoice::access_cost:
      return {access_cost(set, site, ceiling), 0};
    case SiteChoice::queue_access_cost: {
      const Seconds backlog = backlog_cost(site, ceiling);
      return {backlog > ceiling ? backlog : access_cost(set, site, ceiling) + backlog, 0};
    }
  }
  return {};
}

double DataBroker::waiting(SiteId site) {
  const InformationService::Report& report = grid_.information().report(site);
  return std::max(report.load - report.cores, 0.0);
}

/// The jobs ahead are taken to be as long as this one.
Seconds DataBroker::traversal_time(Row job, SiteId site, Seconds ceiling) {
  const JobTable& jobs = grid_.ledger().jobs();
  const GridSite& place = grid_.sites()[site];
  const InformationService::Report& report = grid_.information().report(site);
  const Seconds run = known_or(jobs.runtime[job], jobs.work[job] / place.speed);
  const double rounds = std::max(report.load + jobs.cores_asked(job) - place.cores, 0.0) / place.cores;
  const auto whole = [&](Seconds transfer) {
    return rules_.access == DataAccess::streamed ? (rounds + 1) * (run + transfer)
                                                 : std::max(rounds * run, transfer) + run;
  };
  if (whole(0) > ceiling) return whole(0);
  // The margin keeps a sum that was cut short from rounding to the ceiling.
  return whole(access_cost(layout_.jobs[job].set, site, ceiling * (1 + 1e-9) - run));
}

Seconds DataBroker::access_cost(std::uint32_t set, SiteId site, Seconds ceiling) {
  Seconds cost = 0;
  for (const FileId file : layout_.file_sets[set]) {
    if (cost > ceiling) break;
    const std::span<const StoreId> holders = replicas_.holders(file);
    if (replicas_.bytes(file) == 0 || std::ranges::find(holders, site) != holders.end()) continue;
    double least = forever;
    for (const StoreId holder : holders) {
      auto& [scoring, slowness] = slowness_[holder];
      if (std::exchange(scoring, scorings_) != scorings_) slowness = 1 / replicas_.rate(holder, site);
      least = std::min(least, slowness);
    }
    cost += least * replicas_.bytes(file);
  }
  return cost;
}

Seconds DataBroker::backlog_cost(SiteId site, Seconds ceiling) {
  auto& [jobs, sets] = backlogs_[site];
  const auto waits = [&](Row job) {
    return grid_.ledger().state(job) == JobState::pending && grid_.site_of(job) == site;
  };
  for (; !jobs.empty() && !waits(jobs.front()); jobs.pop_front()) {
    const auto counted = sets.find(layout_.jobs[jobs.front()].set);
    if (--counted->second == 0) sets.erase(counted);
  }
  Seconds cost = 0;
  for (const auto& [set, count] : sets) {
    cost += count * access_cost(set, site, ceiling);
    if (cost > ceiling) break;
  }
  return cost;
}

}  // namespace gridwright
