#pragma once

#include <string>

#include <gridwright/core/scope.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

Setting scheduler_setting();

SchedulerRules read_scheduler_rules(const Scope& scheduler, Estimates estimates);

}  // namespace gridwright
