#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Gives the cheapest site all that it can do by the deadline, then the next.
class Cost final : public Strategy {
 public:
  void place(Plan& plan) override {
    if (!suits_trees(plan)) return fill_in_order(plan, plan.cheapest_first());
    for (const JobNeed& need : plan.jobs()) {
      if (const std::optional<std::size_t> place = cheapest_in_time(plan, need))
        plan.assign(need, plan.cheapest_first()[*place]);
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_cost_strategy() { return std::make_unique<Cost>(); }

}  // namespace gridwright
