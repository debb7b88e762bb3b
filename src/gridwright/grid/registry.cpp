#include <vector>

#include <gridwright/grid/predictor.hpp>
#include <gridwright/grid/strategy.hpp>

namespace gridwright {

std::span<const StrategyKind> strategy_kinds() {
  static const std::vector<StrategyKind> kinds{
      {"cost", Planning::ahead, make_cost_strategy},
      {"time", Planning::ahead, make_time_strategy},
      {"cost-time", Planning::ahead, make_cost_time_strategy},
      {"conservative-time", Planning::ahead, make_conservative_time_strategy},
      {"round-robin", Planning::on_arrival, make_round_robin_strategy},
      {"random", Planning::on_arrival, make_random_strategy},
      {"least-load", Planning::on_arrival, make_least_load_strategy},
      {"least-time", Planning::on_arrival, make_least_time_strategy},
  };
  return kinds;
}

std::span<const PredictorKind> predictor_kinds() {
  static const std::vector<PredictorKind> kinds{
      {"last", make_last_value},
      {"average", make_moving_average},
      {"smoothing", make_exponential_smoothing},
      {"best", make_best_so_far},
  };
  return kinds;
}

}  // namespace gridwright
