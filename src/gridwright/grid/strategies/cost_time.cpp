#include <list>

#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// As the cost strategy, but sites of equal cost work side by side.
class CostTime final : public Strategy {
 public:
  void place(Plan& plan) override {
    if (!suits_trees(plan)) return place_many(plan);
    for (const JobNeed& need : plan.jobs()) {
      if (const std::optional<std::size_t> first = cheapest_in_time(plan, need))
        tier_at(plan, *first).race.assign(need);
    }
  }

 private:
  struct Tier {
    const Offer* offer;  ///< Of its first site.
    Race race;
  };

  /// The site at a place of `cheapest_first`, and those after it that cost the same.
  static Tier tier_at(Plan& plan, std::size_t first) {
    const JobNeed& sample = plan.jobs().back();
    Tier tier{&plan.offer(plan.cheapest_first()[first]), Race(plan, first)};
    tier.race.extend(first_dearer(plan, sample, first + 1, tier.offer->cost(sample) * (1 + 1e-9)));
    return tier;
  }

  static void place_many(Plan& plan) {
    const std::span<const std::uint32_t> sites = plan.cheapest_first();
    std::size_t next = 0;
    std::list<Tier> tiers;
    for (const JobNeed& need : plan.jobs()) {
      while (!tiers.empty() && tiers.front().race.is_over()) tiers.pop_front();
      while (tiers.empty() && next < sites.size() && plan.is_full(need, sites[next])) ++next;
      for (auto tier = tiers.begin(); tier != tiers.end() || next < sites.size();) {
        if (tier == tiers.end()) {
          tier = tiers.insert(tier, tier_at(plan, next));
          next = tier->race.end();
        }
        if (tier->offer->cost(need) > plan.budget_left() || tier->race.assign(need)) break;
        tier = tier != tiers.begin() && tier->race.is_hopeless() ? tiers.erase(tier) : std::next(tier);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_cost_time_strategy() { return std::make_unique<CostTime>(); }

}  // namespace gridwright
