#include <gridwright/grid/strategy.hpp>

namespace gridwright {
namespace {

class RoundRobin final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& need : plan.jobs()) {
      for (std::uint32_t tried = 0; tried < plan.site_count() && !plan.is_assigned(need); ++tried) {
        if (plan.allows(need, next_)) plan.assign(need, next_);
        next_ = (next_ + 1) % plan.site_count();
      }
    }
  }

 private:
  std::uint32_t next_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_round_robin_strategy() { return std::make_unique<RoundRobin>(); }

}  // namespace gridwright
