#include <algorithm>
#include <deque>

#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// As the cost strategy, but sites of equal cost work side by side.
class CostTime final : public Strategy {
 public:
  void place(Plan& plan) override {
    std::span<const std::uint32_t> dearer = plan.cheapest_first();
    std::deque<Tier> tiers;
    for (const JobNeed& need : plan.jobs()) {
      while (!tiers.empty() && tiers.front().race.is_over()) tiers.pop_front();
      while (tiers.empty() && !dearer.empty() && plan.is_full(need, dearer.front())) dearer = dearer.subspan(1);
      const auto settles = [&](Tier& tier) {
        return tier.offer->cost(need) > plan.budget_left() || tier.race.assign(need);
      };
      bool is_settled = std::ranges::any_of(tiers, settles);
      while (!is_settled && !dearer.empty()) is_settled = settles(tiers.emplace_back(take_tier(plan, dearer)));
    }
  }

 private:
  struct Tier {
    const Offer* offer;  ///< Of its first site.
    Race race;
  };

  /// Takes the first of the sites, and those that cost the same.
  static Tier take_tier(Plan& plan, std::span<const std::uint32_t>& sites) {
    const JobNeed& sample = plan.jobs().back();
    Tier tier{&plan.offer(sites.front()), Race(plan)};
    const double most = tier.offer->cost(sample) * (1 + 1e-9);
    do {
      tier.race.enter(sites.front());
      sites = sites.subspan(1);
    } while (!sites.empty() && plan.offer(sites.front()).cost(sample) <= most);
    return tier;
  }
};

}  // namespace

std::unique_ptr<Strategy> make_cost_time_strategy() { return std::make_unique<CostTime>(); }

}  // namespace gridwright
