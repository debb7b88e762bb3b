#include <algorithm>
#include <utility>

#include <gtest/gtest.h>

#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// What a strategy wants least of, for a site that is the `rank`th cheapest; `forever` if the site will not do.
std::pair<double, double> standing(std::string_view strategy, Plan& plan, const JobNeed& need, std::size_t rank) {
  const std::uint32_t site = plan.cheapest_first()[rank];
  const Offer& offer = plan.offer(site);
  const double load = offer.load + need.cores;
  if (!plan.allows(need, site)) return {forever, 0};
  if (strategy == "least-load") return {load / (offer.site->cores * offer.site->speed), site};
  if (strategy == "least-time")
    return {need.length(offer.site->speed) * std::max(load / offer.site->cores, 1.0) + offer.transfer_time(need), site};
  const Time finish = plan.finish(need, site);
  if (finish > plan.deadline()) return {forever, 0};
  if (strategy == "time") return {finish.seconds(), rank};
  return {offer.price / offer.site->speed, strategy == "cost" ? static_cast<double>(rank) : finish.seconds()};
}

class ManySites : public testing::TestWithParam<std::string_view> {};

TEST_P(ManySites, EachJobGoesWhereAskingEverySiteWouldSendIt) {
  Random random(1, GetParam());
  const auto power_of_two = [&](int most) { return 1 << random.between(0, most); };
  std::vector<GridSite> sites(150);
  std::vector<Offer> offers;
  for (GridSite& site : sites) {
    site.cores = site.widest_job = power_of_two(2);
    site.speed = site.slowest = power_of_two(2);
    offers.push_back({.site = &site,
                      .cores = random.chance(0.1) ? 0 : site.cores,
                      .price = 1.0 * power_of_two(3),
                      .load = 1.0 * power_of_two(2),
                      .stretch = 1.0 * power_of_two(1),
                      .bandwidth = 1.0 * power_of_two(3)});
  }
  const JobTable jobs;
  Plan plan(jobs, sites.size(), [&](std::uint32_t site) { return offers[site]; }, random);
  const auto strategy = std::ranges::find(strategy_kinds(), GetParam(), &StrategyKind::name)->make();
  plan.restart(Time(0), Time(150));
  for (Row job = 0; job < 1200; ++job) {
    const JobNeed need{job, power_of_two(2), 10.0 * power_of_two(3), 0, 1.0 * power_of_two(2), no_site, false};
    plan.open(Time(job / 20.0), {need}, forever);
    std::size_t best = 0;
    for (std::size_t rank = 1; rank < sites.size(); ++rank) {
      if (standing(GetParam(), plan, need, rank) < standing(GetParam(), plan, need, best)) best = rank;
    }
    const bool has_site = standing(GetParam(), plan, need, best).first < forever;
    strategy->place(plan);
    ASSERT_EQ(plan.assignments().empty() ? no_site : plan.assignments().front().site,
              has_site ? plan.cheapest_first()[best] : no_site)
        << "job " << job;
  }
}

INSTANTIATE_TEST_SUITE_P(Strategies, ManySites,
                         testing::Values("cost", "cost-time", "time", "least-load", "least-time"));

}  // namespace
}  // namespace gridwright
