#include <gridwright/study/scheduler_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

Setting weight(std::string_view name, std::string_view fallback, std::string_view help) {
  return {.name = name, .type = number, .fallback = fallback, .help = help, .least = -1e15, .most = 1e15};
}

enum class Order : std::uint8_t { priority, fcfs, shortest, xfactor };

PriorityWeights read_weights(const Scope& scheduler) {
  switch (scheduler.choice<Order>("order")) {
    case Order::fcfs:
      return {};
    case Order::shortest:
      return {.queue_minutes = 0, .limit_hours = -1};
    case Order::xfactor:
      return {.queue_minutes = 0, .xfactor = 1};
    default:
      const Scope priority = scheduler.table("priority");
      return {priority.number("queue_minutes"), priority.number("xfactor"), priority.number("cores"),
              priority.number("limit_hours"), priority.number("core_hours")};
  }
}

}  // namespace

Setting scheduler_setting() {
  return table_setting(
      "scheduler", "How space-shared sites order and start their jobs.",
      {
          choice_setting("policy", {"easy", "fcfs", "conservative"}, "Whether and how jobs may pass one another."),
          {.name = "reservation_depth",
           .type = integer,
           .fallback = "1",
           .help = "Under `easy`, how many blocked jobs get a reservation in each pass.",
           .most = 1e9},
          choice_setting("backfill_order", {"queue", "shortest"}, "Under `easy`, the order of backfill candidates."),
          choice_setting("pass", {"event", "instant"},
                         "Whether the scheduler acts after each arrival and completion, or once per instant."),
          {"overrun", duration, "0", "How long a job may run past its limit before it is cut; also `unlimited`."},
          choice_setting("order", {"priority", "fcfs", "shortest", "xfactor"},
                         "The queue's order: by the weights of `priority`, or by one of its plain cases."),
          table_setting("priority", "A job's priority is the sum of these weights, each times the job's value.",
                        {
                            weight("queue_minutes", "1", "Minutes waited."),
                            weight("xfactor", "0", "The expansion factor: (wait + estimate) / estimate."),
                            weight("cores", "0", "Cores asked for."),
                            weight("limit_hours", "0", "The estimate, in hours."),
                            weight("core_hours", "0", "Cores times the estimate, in hours."),
                        }),
      });
}

SchedulerRules read_scheduler_rules(const Scope& scheduler, Estimates estimates) {
  SchedulerRules rules;
  rules.policy = scheduler.choice<BatchPolicy>("policy");
  if (rules.policy == BatchPolicy::easy) {
    rules.reservation_depth = static_cast<std::int32_t>(scheduler.integer("reservation_depth"));
    rules.backfill_order = scheduler.choice<BackfillOrder>("backfill_order");
  }
  rules.passes = scheduler.choice<Passes>("pass");
  rules.overrun = scheduler.number("overrun");
  rules.priority = read_weights(scheduler);
  rules.estimates = estimates;
  return rules;
}

}  // namespace gridwright
