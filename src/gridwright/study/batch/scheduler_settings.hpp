#pragma once

#include <gridwright/batch/own/own_rules.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

Setting scheduler_setting();

/// Whether the user has set something that a pool of cores does not have.
bool asks_for_nodes(const Scope& scheduler);

/// For FCFS, EASY and conservative backfilling.
SchedulerRules read_scheduler_rules(const Scope& scheduler, Estimates estimates, bool is_on_nodes);

/// The scheduler or priority function of one's own that is chosen, if any.
OwnRules read_own_rules(const Scope& scheduler, Random random);

}  // namespace gridwright
