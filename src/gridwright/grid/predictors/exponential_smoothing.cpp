#include <cmath>

#include <gridwright/core/column.hpp>
#include <gridwright/grid/predictor.hpp>

namespace gridwright {
namespace {

class ExponentialSmoothing final : public Predictor {
 public:
  explicit ExponentialSmoothing(double weight)
      : weight_(weight),
        memory_(weight < 1 ? static_cast<std::size_t>(std::log(1e-12) / std::log1p(-weight)) + 1 : 1) {}

  void observe(double value) override { level_ = weight_ * value + (1 - weight_) * known_or(level_, value); }
  [[nodiscard]] double predict() const override { return level_; }
  [[nodiscard]] std::size_t memory() const override { return memory_; }

 private:
  double weight_;
  std::size_t memory_;
  double level_ = unknown<double>;
};

}  // namespace

std::unique_ptr<Predictor> make_exponential_smoothing(const PredictorOptions& options) {
  return std::make_unique<ExponentialSmoothing>(options.smoothing);
}

std::unique_ptr<Predictor> make_last_value(const PredictorOptions& /*options*/) {
  return std::make_unique<ExponentialSmoothing>(1);
}

}  // namespace gridwright
