#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Spreads the jobs over the sites that every job could afford. Savings buy dearer sites only when those are full.
class ConservativeTime final : public Strategy {
 public:
  void place(Plan& plan) override {
    Race race(plan);
    BudgetShares shares(plan);
    for (const JobNeed& need : plan.jobs()) {
      if (!race.assign(need) && shares.enter_affordable(need, race)) race.assign(need);
      shares.settle(need);
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_conservative_time_strategy() { return std::make_unique<ConservativeTime>(); }

}  // namespace gridwright
