#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <gridwright/grid/plan.hpp>

namespace gridwright {

/// Decides which site each of a user's jobs goes to. A job that it leaves out is offered again later.
class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  virtual void place(Plan& plan) = 0;
};

enum class Planning : std::uint8_t {
  ahead,       ///< Jobs wait at the broker for a free core, and are planned again as results come in.
  on_arrival,  ///< Each job is placed once, and sent at once.
};

struct StrategyKind {
  std::string_view name;
  Planning planning;
  std::function<std::unique_ptr<Strategy>()> make;
};

/// The built-in strategies; the first is the default.
std::span<const StrategyKind> strategy_kinds();

std::unique_ptr<Strategy> make_cost_strategy();
std::unique_ptr<Strategy> make_time_strategy();
std::unique_ptr<Strategy> make_cost_time_strategy();
std::unique_ptr<Strategy> make_conservative_time_strategy();
std::unique_ptr<Strategy> make_round_robin_strategy();
std::unique_ptr<Strategy> make_random_strategy();
std::unique_ptr<Strategy> make_least_load_strategy();
std::unique_ptr<Strategy> make_least_time_strategy();

}  // namespace gridwright
