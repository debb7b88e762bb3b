#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Gives each job to the site that has it back first, of those that its share of the budget pays for.
/// What one job saves, the next may spend.
class Soonest final : public Strategy {
 public:
  void place(Plan& plan) override {
    Race race(plan);
    BudgetShares shares(plan);
    for (const JobNeed& need : plan.jobs()) {
      shares.enter_affordable(need, race);
      race.assign(need);
      shares.settle(need);
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_time_strategy() { return std::make_unique<Soonest>(); }

}  // namespace gridwright
