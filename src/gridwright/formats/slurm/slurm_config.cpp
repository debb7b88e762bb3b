#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

/// 2311 for 23.11.4.
std::int64_t release_of(const Entry& version) {
  std::string_view rest = version.value;
  const std::optional<std::int64_t> year = parse_integer(take_until(rest, '.'));
  const std::optional<std::int64_t> month = parse_integer(take_while(rest, is_digit));
  if (!year || !month || *year < 1 || *year > 99 || *month > 12)
    throw version.malformed("a version of Slurm, such as 23.11");
  return *year * 100 + *month;
}

/// Whether an entry says something that holds under any policy.
bool shapes_the_machine(const Entry& entry) {
  const std::string key = to_lower(entry.key);
  return entry.kind != Kind::parameters && !key.starts_with("priority") && !key.starts_with("fairshare") &&
         (!key.starts_with("preempt") || key == "preempt") &&
         !is_one_of(key, "SchedulerType TopologyPlugin Weight UsageFactor");
}

/// Why a setting that was read makes no difference in the end; empty if it does.
std::string why_it_is_void(const Entry& entry, Reading& reading, const Names& qos_in_use) {
  if (!reading.sources.uses_own_scheduler && !shapes_the_machine(entry)) return "another policy is simulated";
  const PriorityRules& weights = reading.config.rules.priority;
  if (entry.kind == Kind::qos && entry.is_override() && reading.sources.jobs != nullptr && entry.owner != "ALL" &&
      !qos_in_use.find(entry.owner))
    return fmt::format("no job or partition has this QoS; {}", suggest(entry.owner, qos_in_use.all()));
  const bool limits_billing = is_one_of(entry.key, "TRESBillingWeights") &&
                              contains(reading.cluster.limits, Measure::billing, &LimitRule::measure);
  if (weights.fair_share == 0 && !limits_billing &&
      is_one_of(entry.key, "Fairshare Share Shares RawUsage UsageFactor TRESBillingWeights"))
    return "fair-share has no weight in the priority";
  if (weights.partition == 0 && is_one_of(entry.key, "PriorityJobFactor")) return "PriorityWeightPartition is 0";
  if (!is_one_of(entry.key, "Priority") || entry.kind == Kind::partition) return {};
  if (entry.kind != Kind::qos) return weights.association == 0 ? "PriorityWeightAssoc is 0" : "";
  return weights.qos == 0 && reading.config.rules.preempt_by != PreemptBy::qos ? "PriorityWeightQOS is 0" : "";
}

Names qos_in_use(Reading& reading) {
  Names used;
  const JobTable* jobs = reading.sources.jobs;
  bool some_have_none = false;
  for (Row row = 0; jobs != nullptr && row < jobs->size(); ++row) some_have_none |= used.intern(jobs->qos[row]) == 0;
  for (const DefaultName& rule : reading.cluster.default_names)
    used.intern(some_have_none && rule.kind == Credential::qos ? rule.name : "");
  for (const Record& partition : reading.records.all(Kind::partition)) {
    if (const Entry* qos = partition.find("QOS")) used.intern(qos->value);
  }
  return used;
}

void report_settings(Reading& reading) {
  judge_the_rest(reading.records);
  const Names used = qos_in_use(reading);
  for (Entry& entry : reading.records.entries()) {
    if (entry.effect == Effect::modelled) {
      if (std::string why = why_it_is_void(entry, reading, used); !why.empty())
        entry.judge(Effect::irrelevant, std::move(why));
    }
    // There are thousands of these, and `inspect` sums them up.
    const bool is_routine = entry.kind >= Kind::account && entry.kind <= Kind::event && entry.kind != Kind::node_set;
    if (is_routine && !entry.is_override() && entry.effect <= Effect::irrelevant) continue;
    reading.config.settings.push_back({entry.name(), entry.value, entry.place, entry.effect, std::move(entry.remark)});
  }
}

}  // namespace

bool Reading::has_new_default(std::string_view key, std::string_view before, std::string_view since) {
  constexpr std::int64_t changed_in = 2311;
  if (const Entry* version = records.global.find("version SLURM_VERSION")) return release_of(*version) >= changed_in;
  if (sources.files.empty()) return true;
  const std::string message = fmt::format(
      "{} is not set, and its default is {} before Slurm 23.11 and {} since; give the version, as with --set "
      "config.version=23.11",
      key, before, since);
  if (sources.jobs != nullptr) throw InputError(Place{printable(sources.files.front().path)}, "{}", message);
  if (!records.global.entries.empty()) config.traps.push_back(message);
  return true;
}

bool is_config(std::string_view text) { return is_dump(text) || is_table(text) || is_slurm_conf(text); }

Config read_config(const Sources& sources, Cluster& cluster) {
  Reading reading{sources, cluster};
  Records& records = reading.records;
  records.named(Kind::account, "root", {});
  for (const ConfigFile& file : sources.files) {
    const auto read = is_dump(file.text) ? read_dump : is_table(file.text) ? read_table : read_slurm_conf;
    records.has_database |= read != read_slurm_conf;
    read(file, records);
  }
  const bool has_tree = !records.all(Kind::user).empty();
  for (const Override& setting : sources.overrides) records.add_override(setting);
  if (const Entry* version = records.global.take("version SLURM_VERSION")) {
    release_of(*version);
    reading.config.version = version->value;
  }
  for (const auto step : {read_priority, read_nodes, read_partitions, read_qos, read_associations, read_limits,
                          read_downtime, read_scheduling, read_preemption})
    step(reading);
  if (!has_tree && reading.config.rules.priority.fair_share != 0 && sources.uses_own_scheduler) {
    reading.config.traps.emplace_back(
        "fair-share has a weight, but no sacctmgr dump was given, so every account and every user in it has 1 share");
  }
  report_settings(reading);
  return std::move(reading.config);
}

}  // namespace gridwright::slurm
