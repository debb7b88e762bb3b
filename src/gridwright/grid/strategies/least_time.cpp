#include <algorithm>

#include <gridwright/grid/placing.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

/// Bricks' LOTH: the least predicted time to compute and to transfer.
class LeastTime final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& need : plan.jobs()) {
      assign_to_best(plan, need, [&](const Outlook& at) {
        const double crowding = std::max((at.load + need.cores) / at.cores, 1.0);
        return need.length(at.speed) * crowding / at.pace + at.transfer_time(need);
      });
    }
  }
};

}  // namespace

std::unique_ptr<Strategy> make_least_time_strategy() { return std::make_unique<LeastTime>(); }

}  // namespace gridwright
