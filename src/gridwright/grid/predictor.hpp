#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace gridwright {

/// Forecasts the next of a series of measurements, such as a site's load.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  virtual void observe(double value) = 0;

  /// Only asked after an observation.
  [[nodiscard]] virtual double predict() const = 0;

  /// After this many equal observations more of them make no difference, so the monitor leaves them out.
  [[nodiscard]] virtual std::size_t memory() const { return 1000; }
};

struct PredictorOptions {
  std::size_t window = 5;  ///< Of a moving average.
  double smoothing = 0.5;  ///< The weight of the newest value.
};

struct PredictorKind {
  std::string_view name;
  std::function<std::unique_ptr<Predictor>(const PredictorOptions&)> make;
};

/// The built-in predictors; the first is the default.
std::span<const PredictorKind> predictor_kinds();

std::unique_ptr<Predictor> make_last_value(const PredictorOptions& options);
std::unique_ptr<Predictor> make_moving_average(const PredictorOptions& options);
std::unique_ptr<Predictor> make_exponential_smoothing(const PredictorOptions& options);
std::unique_ptr<Predictor> make_best_so_far(const PredictorOptions& options);

}  // namespace gridwright
