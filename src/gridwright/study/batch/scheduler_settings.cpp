#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/study/batch/dialect.hpp>
#include <gridwright/study/batch/scheduler_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr double heaviest = 1e15;

enum class Order : std::uint8_t { priority, fcfs, shortest, xfactor };

bool has_own_order(const Scope& scheduler) {
  return scheduler.supplied("policy") != nullptr || scheduler.supplied("order") != nullptr;
}

PriorityWeights read_weights(const Scope& scheduler) {
  if (has_own_order(scheduler)) return {.queue_minutes = 0};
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

void read_node_rules(const Scope& scheduler, SchedulerRules& rules) {
  rules.node_choice = scheduler.choice<NodeChoice>("node_choice");
  if (scheduler.supplied("policy") == nullptr) rules.preemption = scheduler.choice<Preemption>("preemption");
  if (has_own_order(scheduler) || scheduler.choice<Order>("order") != Order::priority) return;
  rules.staging_weight = scheduler.table("priority").number("staging_minutes");
  FairShareRules& share = rules.fair_share;
  share.weight = scheduler.table("priority").number("fair_share");
  if (share.weight == 0) return;
  const Scope settings = scheduler.table("fair_share");
  share.by = settings.choice<Credential>("by");
  share.windows = {settings.number("window"), static_cast<std::int32_t>(settings.integer("windows")),
                   settings.number("decay")};
  for (const Scope& target : settings.entries("target")) share.targets[target.name()] = target.number("percent");
}

Setting fair_share_setting() {
  return table_setting(
      "fair_share", "How past usage, in core-seconds, is remembered for `priority.fair_share`.",
      {
          choice_setting("by", {"user", "group", "account", "queue", "qos"}, "Whose usage counts."),
          {.name = "window",
           .type = duration,
           .fallback = "1d",
           .help = "The length of a window.",
           .least = 1,
           .most = longest_time},
          count_setting("windows", "7", "How many are kept, with the current one.", 1000),
          number_setting("decay", "0.8", "What each window counts for, against the next.", 1),
          entries_setting("target",
                          "The share that the user, account or the like of this name is meant to have; by default 0.",
                          {number_setting("percent", "", "Of all usage.", 100)}),
      });
}

}  // namespace

Setting scheduler_setting() {
  std::vector<std::string_view> policies{"easy", "fcfs", "conservative"};
  for (const Dialect& dialect : dialects()) policies.push_back(dialect.name);
  return table_setting(
      "scheduler", "How space-shared sites order and start their jobs.",
      {
          choice_setting("policy", policies, "The scheduler. Configuration files imply their own."),
          {.name = "reservation_depth",
           .type = integer,
           .fallback = "1",
           .help = "Under `easy`, how many blocked jobs get a reservation in each pass.",
           .most = 1e9},
          choice_setting("backfill_order", {"queue", "shortest"}, "Under `easy`, the order of backfill candidates."),
          choice_setting(
              "pass", {"event", "instant"},
              "On a pool, whether the scheduler acts after each arrival and completion, or once per instant."),
          {"overrun", duration, "0", "How long a job may run past its limit before it is cut; also `unlimited`."},
          choice_setting("order", {"priority", "fcfs", "shortest", "xfactor"},
                         "The queue's order: by the weights of `priority`, or by one of its plain cases."),
          table_setting(
              "priority", "A job's priority is the sum of these weights, each times the job's value.",
              {
                  signed_setting("queue_minutes", "1", "Minutes waited.", heaviest),
                  signed_setting("xfactor", "0", "The expansion factor: (wait + estimate) / estimate.", heaviest),
                  signed_setting("cores", "0", "Cores asked for.", heaviest),
                  signed_setting("limit_hours", "0", "The estimate, in hours.", heaviest),
                  signed_setting("core_hours", "0", "Cores times the estimate, in hours.", heaviest),
                  signed_setting("fair_share", "0", "The target share of past usage less the real one, in percent.",
                                 heaviest),
                  signed_setting("staging_minutes", "0",
                                 "Minutes that the job would spend staging its input if it started now.", heaviest),
              }),
          fair_share_setting(),
          choice_setting(
              "node_choice", {"first", "last", "resume", "fastest", "smallest", "emptiest", "fullest", "data"},
              "Which nodes a job is offered first: by their place in the list, from where the last search stopped, by "
              "speed, by GPUs and memory, by free cores, or those that hold its input or stage it fastest."),
          choice_setting("preemption", {"requeue", "suspend", "checkpoint", "cancel"},
                         "What becomes of a job that a QoS preempts."),
      });
}

bool asks_for_nodes(const Scope& scheduler) {
  const Scope priority = scheduler.table("priority");
  return scheduler.has("node_choice") || priority.has("fair_share") || priority.has("staging_minutes");
}

SchedulerRules read_scheduler_rules(const Scope& scheduler, Estimates estimates, bool is_on_nodes) {
  SchedulerRules rules;
  rules.policy = scheduler.supplied("policy") != nullptr ? BatchPolicy::fcfs : scheduler.choice<BatchPolicy>("policy");
  if (rules.policy == BatchPolicy::easy) {
    rules.reservation_depth = static_cast<std::int32_t>(scheduler.integer("reservation_depth"));
    rules.backfill_order = scheduler.choice<BackfillOrder>("backfill_order");
  }
  if (is_on_nodes) {
    read_node_rules(scheduler, rules);
  } else {
    rules.passes = scheduler.choice<Passes>("pass");
  }
  rules.overrun = scheduler.number("overrun");
  rules.priority = read_weights(scheduler);
  rules.estimates = estimates;
  return rules;
}

OwnRules read_own_rules(const Scope& scheduler, Random random) {
  OwnRules own{.scheduler = own_choice<SchedulerKind>(scheduler, "policy"), .random = random};
  if (!own.scheduler) own.priority = own_choice<PriorityKind>(scheduler, "order");
  return own;
}

}  // namespace gridwright
