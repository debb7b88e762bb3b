#include <numeric>
#include <vector>

#include <gridwright/grid/predictor.hpp>

namespace gridwright {
namespace {

class MovingAverage final : public Predictor {
 public:
  explicit MovingAverage(std::size_t window) : window_(window) {}

  void observe(double value) override {
    if (values_.size() < window_) values_.emplace_back();
    values_[seen_++ % window_] = value;
  }

  [[nodiscard]] double predict() const override {
    return std::accumulate(values_.begin(), values_.end(), 0.0) / static_cast<double>(values_.size());
  }

  [[nodiscard]] std::size_t memory() const override { return window_; }

 private:
  std::size_t window_;
  std::size_t seen_ = 0;
  std::vector<double> values_;
};

}  // namespace

std::unique_ptr<Predictor> make_moving_average(const PredictorOptions& options) {
  return std::make_unique<MovingAverage>(options.window);
}

}  // namespace gridwright
