#pragma once

#include <string_view>

#include <gridwright/core/setting.hpp>

// The settings that can choose a policy of one's own. A key passes over the name of an entry.
namespace gridwright {

inline constexpr std::string_view scheduler_keys = "scheduler.policy site.scheduler.policy";
inline constexpr std::string_view priority_keys = "scheduler.order site.scheduler.order";
inline constexpr std::string_view strategy_keys = "broker.strategy broker.user.strategy";
inline constexpr std::string_view predictor_keys = "information.predictor";
inline constexpr std::string_view optimiser_keys = "data.optimiser";
inline constexpr std::string_view cost_keys = "data.cost";
inline constexpr std::string_view balancer_keys = "balancing.policy";

Setting& declared_at(Setting& root, std::string_view key);
Setting& table_around(Setting& root, std::string_view key);

/// For reading the scenario of a result, which any program may have written: it takes any policy, and its parameters.
const Setting& declaration_of_any_program();

}  // namespace gridwright
