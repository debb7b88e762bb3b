#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/grid/predictor.hpp>

namespace gridwright {
namespace {

/// Follows whichever predictor has had the least absolute error, as the Network Weather Service does.
class BestSoFar final : public Predictor {
 public:
  explicit BestSoFar(const PredictorOptions& options)
      : rivals_{{{make_last_value(options)}, {make_moving_average(options)}, {make_exponential_smoothing(options)}}} {}

  void observe(double value) override {
    for (Rival& rival : rivals_) {
      if (has_observed_) rival.error += std::abs(rival.predictor->predict() - value);
      rival.predictor->observe(value);
    }
    has_observed_ = true;
  }

  [[nodiscard]] double predict() const override {
    return std::ranges::min_element(rivals_, {}, &Rival::error)->predictor->predict();
  }

  [[nodiscard]] std::size_t memory() const override {
    std::size_t longest = 0;
    for (const Rival& rival : rivals_) longest = std::max(longest, rival.predictor->memory());
    return longest;
  }

 private:
  struct Rival {
    std::unique_ptr<Predictor> predictor;
    double error = 0;
  };

  std::array<Rival, 3> rivals_;
  bool has_observed_ = false;
};

}  // namespace

std::unique_ptr<Predictor> make_best_so_far(const PredictorOptions& options) {
  return std::make_unique<BestSoFar>(options);
}

}  // namespace gridwright
