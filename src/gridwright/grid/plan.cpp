#include <algorithm>

#include <fmt/core.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/grid/plan.hpp>
#include <gridwright/grid/site_tree.hpp>

namespace gridwright {

Plan::Plan(const JobTable& jobs, std::size_t sites, std::function<Offer(std::uint32_t)> quote, Random random,
           Admission admits)
    : table_(jobs), quote_(std::move(quote)), admits_(std::move(admits)), random_(random), sites_(sites) {}

Plan::~Plan() = default;

void Plan::restart(Time now, Time deadline) {
  ++round_;
  ++era_;
  now_ = now;
  deadline_ = deadline;
  by_cost_.clear();
  changes_.clear();
}

void Plan::renew(Time now, std::span<const std::uint32_t> changed) {
  if (!by_cost_.empty()) return restart(now, deadline_);  // The order by cost lasts for an era.
  ++round_;
  now_ = now;
  append_all(changes_, changed);
}

SiteTree& Plan::tree(SiteQuestion question) {
  std::unique_ptr<SiteTree>& tree = trees_[static_cast<std::size_t>(question)];
  if (!tree) tree = std::make_unique<SiteTree>(*this, question);
  return *tree;
}

void Plan::open(Time now, std::vector<JobNeed> needs, double budget_left) {
  now_ = now;
  needs_ = std::move(needs);
  budget_left_ = budget_left;
  is_assigned_.assign(needs_.size(), false);
  assignments_.clear();
}

void Plan::requote(std::uint32_t site) {
  if (site >= sites_.size())
    throw InputError("the strategy named site {}, but its sites are 0 to {}", site, sites_.size() - 1);
  Prospect& prospect = sites_[site];
  prospect.offer = quote_(site);
  prospect.round = round_;
  prospect.idle = prospect.offer.cores;
  prospect.first = 0;
  prospect.releases.clear();
}

std::span<const std::uint32_t> Plan::cheapest_first() {
  if (by_cost_.empty() && !needs_.empty()) {
    is_cost_by_work_ = needs_.front().work > 0;
    std::vector<std::pair<double, std::uint32_t>> costs(sites_.size());
    for (std::uint32_t site = 0; site < sites_.size(); ++site) {
      const Offer& terms = offer(site);
      costs[site] = {is_cost_by_work_ ? terms.price / terms.site->slowest : terms.price, site};
    }
    std::ranges::sort(costs);
    for (const auto& [cost, site] : costs) by_cost_.push_back(site);
  }
  return by_cost_;
}

Time Plan::free_at(const Prospect& prospect, std::int32_t cores) const {
  Time time = now_;
  cores -= prospect.idle;
  for (std::size_t i = prospect.first; cores > 0 && i < prospect.releases.size(); ++i) {
    cores -= prospect.releases[i].cores;
    time = std::max(time, prospect.releases[i].time);
  }
  return time;
}

Time Plan::finish(const JobNeed& need, std::uint32_t site) {
  const Prospect& prospect = current(site);
  return free_at(prospect, need.cores) + prospect.offer.duration(need);
}

bool Plan::allows(const JobNeed& need, std::uint32_t site) {
  const Offer& terms = offer(site);
  const GridSite& place = *terms.site;
  if (terms.cores <= 0 || terms.cost(need) > budget_left_ || !(terms.transfer_time(need) < forever)) return false;
  if (need.needs_equipment ? !place.can_run(table_, need.job) : need.cores > place.widest_job) return false;
  // A job that has no choice goes to its site, which gives its own reason for refusing it.
  if (need.pin != no_site) return true;
  if (need.needs_equipment && place.lacks_reservation(table_, need.job)) return false;
  return !place.has_rules || !admits_ || admits_(need.job, site);
}

bool Plan::is_full(const JobNeed& need, std::uint32_t site, std::int32_t cores) {
  const Prospect& prospect = current(site);
  const Offer& terms = prospect.offer;
  return terms.cores == 0 || free_at(prospect, cores) + need.length(terms.site->speed) * terms.stretch > deadline_;
}

void Plan::occupy(std::uint32_t site, std::int32_t cores, Seconds length) {
  Prospect& prospect = current(site);
  changes_.push_back(site);
  cores = std::min(cores, prospect.offer.cores);
  if (cores == 0) return;
  const Release release{free_at(prospect, cores) + length, cores};
  for (prospect.idle -= cores; prospect.idle < 0;) {
    Release& next = prospect.releases[prospect.first];
    const std::int32_t taken = std::min(next.cores, -prospect.idle);
    prospect.idle += taken;
    if ((next.cores -= taken) == 0) ++prospect.first;
  }
  std::vector<Release>& releases = prospect.releases;
  const auto to_come = releases.begin() + static_cast<std::ptrdiff_t>(prospect.first);
  const bool is_last = to_come == releases.end() || releases.back().time <= release.time;
  releases.insert(is_last
                      ? releases.end()
                      : std::ranges::upper_bound(to_come, releases.end(), release.time, std::less(), &Release::time),
                  release);
}

std::string Plan::objection(const JobNeed& need, std::uint32_t site) {
  if (is_assigned(need)) return "the job has a site already";
  const Offer& terms = offer(site);
  const std::string name = quote(terms.site->name);
  if (terms.cores <= 0) return name + " is down";
  if (terms.cost(need) > budget_left_)
    return fmt::format("it would cost {:g} at {}, and {:g} of the budget is left", terms.cost(need), name,
                       budget_left_);
  return name + (terms.transfer_time(need) < forever ? " cannot run it" : " cannot be reached");
}

void Plan::assign(const JobNeed& need, std::uint32_t site) {
  const bool is_listed = std::less_equal()(needs_.data(), &need) && std::less()(&need, needs_.data() + needs_.size());
  if (!is_listed || is_assigned(need) || !allows(need, site)) {
    throw InputError("the strategy may not give job {} to site {}: {}", quote(table_.id[need.job]), site,
                     is_listed ? objection(need, site) : "the job is not one of this plan's, or is a copy of one");
  }
  Offer& terms = sites_[site].offer;
  is_assigned_[&need - needs_.data()] = true;
  assignments_.push_back({need, site});
  budget_left_ -= terms.cost(need);
  terms.load += need.cores;
  occupy(site, need.cores, terms.duration(need));
}

}  // namespace gridwright
