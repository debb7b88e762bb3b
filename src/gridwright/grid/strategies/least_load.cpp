#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Bricks' LOAD: the least load for the site's power, with this job counted in.
class LeastLoad final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& need : plan.jobs()) {
      assign_to_best(plan, need,
                     [&](const Outlook& at) { return (at.load + need.cores) / (at.cores * at.speed * at.pace); });
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_least_load_strategy() { return std::make_unique<LeastLoad>(); }

}  // namespace gridwright
