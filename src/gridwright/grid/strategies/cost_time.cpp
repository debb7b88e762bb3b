#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// As the cost strategy, but sites of equal cost work side by side.
class CostTime final : public Strategy {
 public:
  void place(Plan& plan) override {
    std::vector<Tier> tiers = tiers_of(plan);
    std::span<Tier> open = tiers;
    for (const JobNeed& need : plan.jobs()) {
      while (!open.empty() && open.front().race.is_over()) open = open.subspan(1);
      for (Tier& tier : open) {
        if (tier.offer->cost(need) > plan.budget_left() || tier.race.assign(need)) break;
      }
    }
  }

 private:
  struct Tier {
    const Offer* offer;  ///< Of its first site.
    Race race;
  };

  static std::vector<Tier> tiers_of(Plan& plan) {
    const JobNeed& sample = plan.jobs().back();
    std::vector<Tier> tiers;
    for (const std::uint32_t site : plan.cheapest_first()) {
      const Offer& offer = plan.offer(site);
      if (tiers.empty() || offer.cost(sample) > tiers.back().offer->cost(sample) * (1 + 1e-9)) {
        tiers.push_back({&offer, Race(plan)});
      }
      tiers.back().race.enter(site);
    }
    return tiers;
  }
};

}  // namespace

std::unique_ptr<Strategy> make_cost_time_strategy() { return std::make_unique<CostTime>(); }

}  // namespace gridwright
