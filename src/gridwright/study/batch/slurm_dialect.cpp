#include <algorithm>

#include <gridwright/batch/slurm/slurm_policy.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/slurm_config.hpp>
#include <gridwright/study/batch/dialect.hpp>
#include <gridwright/study/batch/request_check.hpp>

namespace gridwright {
namespace {

using namespace slurm;

std::string priority_text(const PriorityRules& rules) {
  std::vector<std::string> parts;
  const auto add = [&](double weight, std::string_view factor) {
    if (weight != 0) parts.push_back(fmt::format("{} x {}", weight, factor));
  };
  add(rules.age, "age (full after " + format_duration(rules.max_age) + ")");
  add(rules.association, "association");
  add(rules.fair_share, "fair-share");
  add(rules.size, rules.favors_small ? "smallness" : "job size");
  add(rules.partition, "partition");
  add(rules.qos, "QoS");
  add(rules.resources.per_core, "CPUs");
  add(rules.resources.per_node, "nodes");
  add(rules.resources.per_mebibyte, "memory");
  add(rules.resources.per_gpu, "GPUs");
  return parts.empty() ? "the same for all, so jobs go in order of arrival within a tier" : join(parts, " + ");
}

std::string fair_share_text(const PriorityRules& rules) {
  if (rules.fair_share == 0) return "off";
  return fmt::format("{}, calculated every {}, {}", rules.is_fair_tree ? "Fair Tree" : "classic",
                     format_duration(rules.period),
                     rules.half_life > 0 ? "with a half-life of " + format_duration(rules.half_life) : "without decay");
}

std::string backfill_text(const BackfillRules& rules) {
  if (!rules.is_on) return "off";
  return fmt::format(
      "every {}, for {}{}, up to {} ahead", format_duration(rules.interval), format_count(rules.depth, "job"),
      rules.user_depth > 0 ? fmt::format(" ({} of each user)", rules.user_depth) : "", format_duration(rules.window));
}

Datum meaning_of(const Config& config, const Cluster& cluster) {
  const Rules& rules = config.rules;
  Datum meaning;
  meaning.set("version", config.version.empty() ? Datum() : config.version);
  meaning.set("priority", priority_text(rules.priority)).set("fair_share", fair_share_text(rules.priority));
  meaning.set("main_scheduler", fmt::format("all jobs every {}; the first {} after a submission or an end",
                                            format_duration(rules.main.interval), format_number(rules.main.depth)));
  meaning.set("backfill", backfill_text(rules.backfill));
  meaning.set("preemption", std::array{"off", "by PriorityTier", "by QoS"}[static_cast<std::size_t>(rules.preempt_by)]);
  Datum qos = Datum::list();
  for (const Qos& each : cluster.qos) qos.push_back(each.name);
  meaning.set("qos", qos)
      .set("accounts", rules.associations.size() - rules.users.size())
      .set("user_associations", rules.users.size());
  double usage = 0;
  for (const Association& each : rules.associations) usage += each.usage;
  return meaning.set("usage_so_far", usage)
      .set("outages", cluster.outages.size())
      .set("overrun", format_duration(rules.overrun));
}

Configuration load(const ConfigRequest& request, Cluster& cluster) {
  Config config = read_config(
      {request.files, request.overrides, request.jobs, request.supply_nodes, request.uses_own_scheduler}, cluster);
  config.rules.seed = request.seed;
  config.rules.node_choice = request.node_choice;
  for (const Strangers& strangers : config.strangers) {
    if (strangers.names.empty()) continue;
    config.traps.push_back(fmt::format("the configuration has no {} {}, so {}", strangers.kind,
                                       some_names({strangers.names.begin(), strangers.names.end()}),
                                       strangers.outcome));
  }
  return {slurm_policy(config.rules), config.rules.overrun, std::move(config.settings), std::move(config.traps),
          meaning_of(config, cluster)};
}

}  // namespace

Dialect slurm_dialect() { return {"slurm", is_config, load, nullptr}; }

}  // namespace gridwright
