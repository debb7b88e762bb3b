#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Gives the cheapest site all that it can do by the deadline, then the next.
class Cost final : public Strategy {
 public:
  void place(Plan& plan) override { fill_cheapest_first(plan); }
};

}  // namespace

std::unique_ptr<Strategy> make_cost_strategy() { return std::make_unique<Cost>(); }

}  // namespace gridwright
