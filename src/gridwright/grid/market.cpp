#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/market.hpp>

namespace gridwright {

Market::Market(Grid& grid, const Experiment& experiment)
    : grid_(grid), experiment_(experiment), accounts_(experiment.sites.size()) {
  const JobTable& jobs = grid.ledger().jobs();
  has_data_ =
      std::ranges::any_of(experiment.jobs, [&](Row job) { return jobs.input[job] > 0 || jobs.output[job] > 0; });
  for (const SiteId id : experiment.sites) {
    const GridSite& site = grid.sites()[id];
    const double price =
        std::ranges::min(site.prices) * (experiment.pricing == Pricing::tender ? 1 - site.discount : 1);
    least_per_second_ = std::min(least_per_second_, price);
    least_per_operation_ = std::min(least_per_operation_, price / site.slowest);
  }
}

Offer Market::rated_offer(std::uint32_t site) {
  const GridSite& place = site_at(site);
  const double cores = std::clamp(std::floor(place.cores * experiment_.jobs_per_core), 1.0, 1.0 * place.cores);
  Offer offer{&place, static_cast<std::int32_t>(cores), place.price_at(grid_.engine().now())};
  if (has_data_) offer.bandwidth = grid_.information().bandwidth(experiment_.home, experiment_.sites[site]);
  return offer;
}

Offer Market::offer(std::uint32_t site) {
  Account& account = accounts_[site];
  const InformationService::Report& report = grid_.information().report(experiment_.sites[site]);
  if (report.updated != account.last_report) {
    account.last_report = report.updated;
    account.cores_unreported = 0;
    if (account.cores_under_way == 0) account.stretch = unknown<double>;
  }
  Offer offer = rated_offer(site);
  if (experiment_.pricing == Pricing::tender) offer.price = grid_.bid(experiment_.sites[site]);
  const bool is_down = report.pace == 0 || is_shunned(site);
  offer.cores = is_down ? 0 : std::min(offer.cores, report.cores);
  offer.load = report.load + account.cores_unreported;
  offer.pace = report.pace;
  if (offer.cores == 0) return offer;
  const double crowding = std::max(report.load / report.cores / own_crowding(site), 1.0);
  offer.stretch = std::max(crowding / report.pace, known_or(account.stretch, 0));
  return offer;
}

std::optional<std::uint32_t> Market::find(SiteId id) const {
  const auto found = std::ranges::lower_bound(experiment_.sites, id);
  if (found == experiment_.sites.end() || *found != id) return {};
  return found - experiment_.sites.begin();
}

Plan::Admission Market::admission() {
  return [this](Row job, std::uint32_t site) { return grid_.site(experiment_.sites[site]).refusal(job).empty(); };
}

double Market::least_cost(const JobNeed& need) const {
  return need.cores * (need.runtime * least_per_second_ + need.work * least_per_operation_);
}

double Market::own_crowding(std::uint32_t site) const {
  return std::max(accounts_[site].cores_under_way / site_at(site).cores, 1.0);
}

bool Market::has_room(std::uint32_t site, std::int32_t cores) const {
  const double under_way = accounts_[site].cores_under_way;
  return under_way == 0 || under_way + cores <= site_at(site).cores * experiment_.jobs_per_core;
}

void Market::sent(std::uint32_t site, std::int32_t cores) {
  accounts_[site].cores_under_way += cores;
  accounts_[site].cores_unreported += cores;
}

void Market::came_back(std::uint32_t site, std::int32_t cores) {
  Account& account = accounts_[site];
  account.cores_under_way -= cores;
  account.cores_unreported = std::min(account.cores_unreported, account.cores_under_way);
}

void Market::observe(std::uint32_t site, double stretch) {
  stretch /= own_crowding(site);
  accounts_[site].stretch = (known_or(accounts_[site].stretch, stretch) + stretch) / 2;
}

void Market::shun(std::uint32_t site) {
  const Time until = std::max(grid_.information().next_update(), grid_.engine().now() + 1);
  accounts_[site].shunned_until = until;
  if (shuns_end_.empty() || shuns_end_.back() != until) shuns_end_.push_back(until);
}

bool Market::take_general_news() {
  const Time now = grid_.engine().now();
  const bool has_shun_ended = std::erase_if(shuns_end_, [now](Time end) { return end <= now; }) > 0;
  const Time expected = std::exchange(next_update_, grid_.information().next_update());
  return has_shun_ended || expected != next_update_ || now >= next_update_;
}

}  // namespace gridwright
