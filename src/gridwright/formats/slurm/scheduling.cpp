#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

/// In whole seconds, so that a timer's ticks are exact.
Seconds period_of(const Entry& entry, Seconds unit) {
  const Seconds length = entry.duration(unit);
  if (length < 1 || length == forever) throw entry.malformed("a time of at least 1 s");
  return std::floor(length);
}

void read_priority_flags(const Record& global, PriorityRules& rules) {
  Entry* flags = global.take("PriorityFlags");
  if (flags == nullptr) return;
  flags->expect_only(
      "FAIR_TREE NO_FAIR_TREE MAX_TRES SMALL_RELATIVE_TO_TIME NO_NORMAL_ALL NO_NORMAL_ASSOC NO_NORMAL_PART "
      "NO_NORMAL_QOS NO_NORMAL_TRES CALCULATE_RUNNING");
  rules.is_fair_tree = !flags->has("NO_FAIR_TREE DEPTH_OBLIVIOUS");
  rules.size_is_relative_to_time = flags->has("SMALL_RELATIVE_TO_TIME");
  rules.scales_association = !flags->has("NO_NORMAL_ALL NO_NORMAL_ASSOC");
  rules.scales_partition = !flags->has("NO_NORMAL_ALL NO_NORMAL_PART");
  rules.scales_qos = !flags->has("NO_NORMAL_ALL NO_NORMAL_QOS");
  rules.scales_resources = !flags->has("NO_NORMAL_ALL NO_NORMAL_TRES");
}

void read_fair_share(const Record& global, PriorityRules& rules) {
  if (const Entry* half_life = global.take("PriorityDecayHalfLife")) rules.half_life = half_life->duration();
  if (const Entry* reset = global.take("PriorityUsageResetPeriod"))
    rules.reset =
        static_cast<UsageReset>(reset->choice({"NONE NOW", "DAILY", "WEEKLY", "MONTHLY", "QUARTERLY", "YEARLY"}));
  if (const Entry* dampening = global.take("FairShareDampeningFactor")) rules.dampening = dampening->number(1);
  if (rules.is_fair_tree)
    global.judge("FairShareDampeningFactor", Effect::irrelevant, "it acts only with PriorityFlags=NO_FAIR_TREE");
}

void read_weights_of_factors(Reading& reading) {
  const Record& global = reading.records.global;
  PriorityRules& rules = reading.config.rules.priority;
  for (const auto& [key, weight] :
       {std::pair("PriorityWeightAge", &rules.age), std::pair("PriorityWeightAssoc", &rules.association),
        std::pair("PriorityWeightFairshare", &rules.fair_share), std::pair("PriorityWeightJobSize", &rules.size),
        std::pair("PriorityWeightPartition", &rules.partition), std::pair("PriorityWeightQOS", &rules.qos)}) {
    if (const Entry* entry = global.take(key)) *weight = entry->number();
  }
  if (Entry* weights = global.take("PriorityWeightTRES")) rules.resources = read_weights(*weights);

  const Entry* storage = global.take("AccountingStorageType");
  const bool has_database = storage != nullptr ? storage->value.ends_with("slurmdbd")
                                               : reading.records.has_database || reading.sources.files.empty() ||
                                                     global.find("AccountingStorageEnforce") != nullptr;
  if (has_database) return;
  if (rules.age != 0 || rules.fair_share != 0) {
    reading.config.traps.emplace_back(
        "PriorityWeightAge and PriorityWeightFairshare do nothing without "
        "AccountingStorageType=accounting_storage/slurmdbd");
  }
  rules.age = rules.fair_share = 0;
  global.judge("PriorityWeightAge PriorityWeightFairshare", Effect::irrelevant,
               "it needs AccountingStorageType=accounting_storage/slurmdbd");
}

void read_depth(const Record& parameters, std::string_view key, std::int32_t& depth) {
  if (const Entry* entry = parameters.take(key)) depth = entry->count();
}

bool is_switched_on(const Record& parameters, std::string_view key) {
  const Entry* entry = parameters.take(key);
  return entry != nullptr && (entry->value.empty() || entry->flag());
}

void read_backfill(Reading& reading) {
  const Record& parameters = reading.records.parameters;
  BackfillRules& rules = reading.config.rules.backfill;
  if (const Entry* type = reading.records.global.take("SchedulerType"))
    rules.is_on = type->choice({"sched/backfill backfill", "sched/builtin builtin"}) == 0;
  if (const Entry* interval = rules.is_on ? parameters.take("bf_interval") : nullptr) {
    rules.is_on = interval->value != "-1";
    if (rules.is_on) rules.interval = period_of(*interval, 1);
  }
  if (!rules.is_on) return;
  if (const Entry* window = parameters.take("bf_window")) rules.window = period_of(*window, minute);
  if (const Entry* resolution = parameters.take("bf_resolution")) rules.resolution = period_of(*resolution, 1);
  if (const Entry* depth = parameters.take("bf_max_job_test max_job_bf")) rules.depth = depth->count(1);
  read_depth(parameters, "bf_max_job_user", rules.user_depth);
  read_depth(parameters, "bf_max_job_part", rules.partition_depth);
  read_depth(parameters, "bf_max_job_assoc", rules.association_depth);
  read_depth(parameters, "bf_max_job_user_part", rules.user_partition_depth);
  read_depth(parameters, "bf_max_job_start", rules.most_starts);
  if (const Entry* age = parameters.take("bf_min_age_reserve")) rules.least_age = age->duration(1);
  if (const Entry* priority = parameters.take("bf_min_prio_reserve")) rules.least_priority = priority->number();
}

/// What a PreemptMode does to a job; `general` if there is none, or it leaves that to the cluster.
std::optional<Preemption> mode_of(Entry* mode, std::optional<Preemption> general) {
  if (mode == nullptr || mode->has("cluster")) return general;
  mode->expect_only("OFF CANCEL REQUEUE SUSPEND GANG");
  if (mode->has("GANG") && !mode->has("SUSPEND")) mode->judge(Effect::not_modelled, "jobs do not take turns");
  if (mode->has("SUSPEND")) return Preemption::suspend;
  if (mode->has("REQUEUE")) return Preemption::requeue;
  return mode->has("CANCEL") ? std::optional(Preemption::cancel) : std::nullopt;
}

void read_preempt_list(const Record& record, Qos& qos, Records& records) {
  const Entry* lower = record.take("Preempt");
  if (lower == nullptr) return;
  qos.preempts = lower->list();
  for (const std::string& name : qos.preempts) {
    if (lower->is_override() && !records.has(Kind::qos, name)) throw lower->malformed("a list of QoS that are defined");
  }
}

}  // namespace

void read_priority(Reading& reading) {
  const Record& global = reading.records.global;
  PriorityRules& rules = reading.config.rules.priority;
  const Entry* type = global.take("PriorityType");
  rules.is_multifactor = type != nullptr
                             ? type->choice({"priority/multifactor multifactor", "priority/basic basic"}) == 0
                             : !reading.sources.uses_own_scheduler ||
                                   reading.has_new_default("PriorityType", "priority/basic", "priority/multifactor");
  if (!rules.is_multifactor) {
    for (Entry* entry : global.entries) {
      if (entry->effect == Effect::unknown && is_global_key(entry->key) && to_lower(entry->key).starts_with("priority"))
        entry->judge(Effect::irrelevant, "it needs PriorityType=priority/multifactor");
    }
    return;
  }
  read_weights_of_factors(reading);
  read_priority_flags(global, rules);
  if (const Entry* period = global.take("PriorityCalcPeriod")) rules.period = period_of(*period, minute);
  if (const Entry* age = rules.age != 0 ? global.take("PriorityMaxAge") : nullptr)
    rules.max_age = std::max(age->duration(), 1.0);
  if (const Entry* small = rules.size != 0 ? global.take("PriorityFavorSmall") : nullptr)
    rules.favors_small = small->flag();
  if (rules.fair_share != 0) read_fair_share(global, rules);
}

void read_scheduling(Reading& reading) {
  const Record& parameters = reading.records.parameters;
  MainRules& rules = reading.config.rules.main;
  if (Entry* interval = parameters.take("sched_interval")) {
    if (interval->value == "-1") {
      interval->judge(Effect::not_modelled, "the main scheduler keeps running");
    } else {
      rules.interval = period_of(*interval, 1);
    }
  }
  if (const Entry* delay = parameters.take("batch_sched_delay")) rules.delay = delay->number(0, 1e6);
  if (const Entry* least = parameters.take("sched_min_interval"))
    rules.delay = std::max(rules.delay, std::floor(least->number() / 1e6));
  read_depth(parameters, "default_queue_depth", rules.depth);
  read_depth(parameters, "partition_job_depth", rules.partition_depth);
  read_depth(parameters, "sched_max_job_start", rules.most_starts);
  rules.defers = is_switched_on(parameters, "defer defer_batch");
  rules.limits_block = is_switched_on(parameters, "assoc_limit_stop");
  read_backfill(reading);
  if (const Entry* overrun = reading.records.global.take("OverTimeLimit"))
    reading.config.rules.overrun = std::min(overrun->duration(), longest_time);
}

void read_preemption(Reading& reading) {
  Records& records = reading.records;
  Rules& rules = reading.config.rules;
  if (const Entry* type = records.global.take("PreemptType"))
    rules.preempt_by = static_cast<PreemptBy>(
        type->choice({"preempt/none none", "preempt/partition_prio partition_prio", "preempt/qos qos"}));
  if (rules.preempt_by == PreemptBy::none) return;
  const std::optional<Preemption> general = mode_of(records.global.take("PreemptMode"), std::nullopt);
  const Entry* requeues = records.global.take("JobRequeue");
  bool is_used = false;
  bool is_downgraded = false;
  const auto mode_for = [&](const Record& record) {
    const std::optional<Preemption> mode = mode_of(record.take("PreemptMode"), general);
    const bool cannot_requeue = mode == Preemption::requeue && requeues != nullptr && !requeues->flag();
    is_used |= mode.has_value();
    is_downgraded |= cannot_requeue;
    return cannot_requeue ? Preemption::cancel : mode;
  };
  const auto exempt_time = [](const Entry& entry) {
    return is_unlimited(entry.value) || entry.has("NONE") ? 0 : entry.duration();
  };
  if (rules.preempt_by == PreemptBy::tier) {
    for (std::size_t i = 0; i < rules.partitions.size(); ++i)
      rules.partitions[i].preemption = mode_for(records.all(Kind::partition)[i]);
  }
  for (std::size_t i = 0; i < rules.qos.size(); ++i) {
    const Record& record = records.all(Kind::qos)[i];
    if (const Entry* exempt = record.take("PreemptExemptTime")) rules.qos[i].exempt_time = exempt_time(*exempt);
    if (rules.preempt_by != PreemptBy::qos) continue;
    rules.qos[i].preemption = mode_for(record);
    read_preempt_list(record, reading.cluster.qos[i], records);
  }
  if (const Entry* exempt = records.global.take("PreemptExemptTime")) rules.exempt_time = exempt_time(*exempt);
  rules.preempts_youngest_first = is_switched_on(records.parameters, "preempt_youngest_first");
  if (Entry* parameters = records.global.take("PreemptParameters")) {
    parameters->expect_only("youngest_first send_user_signal");
    rules.preempts_youngest_first |= parameters->has("youngest_first");
  }
  if (!is_used && reading.sources.jobs != nullptr)
    records.global.judge("PreemptType", Effect::irrelevant, "PreemptMode is OFF");
  if (is_downgraded)
    reading.config.traps.emplace_back("PreemptMode is REQUEUE, but with JobRequeue=0 a preempted job is cancelled");
}

}  // namespace gridwright::slurm
