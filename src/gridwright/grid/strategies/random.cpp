#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

class AtRandom final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& need : plan.jobs()) {
      const auto site = static_cast<std::uint32_t>(plan.random().between(0, plan.site_count() - 1));
      if (plan.allows(need, site)) {
        plan.assign(need, site);
      } else {
        assign_to_lowest(plan, need, [&](const Offer& /*any*/) { return plan.random().uniform(); });
      }
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_random_strategy() { return std::make_unique<AtRandom>(); }

}  // namespace gridwright
