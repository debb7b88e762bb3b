// slurm.conf, the output of scontrol, sacctmgr and sshare, and changes to them.
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/slurm/slurm_config.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

void check(const slurm::Rules& rules, const Cluster& cluster) {
  for (const Seconds period :
       {rules.main.interval, rules.backfill.interval, rules.backfill.resolution, rules.priority.period})
    require(period >= 1 && period < forever, "timers advance");
  require(rules.partitions.size() == cluster.partitions.size(), "each partition has its rules");
  require(rules.qos.size() == cluster.qos.size(), "each QoS has its rules");
  for (const Node& node : cluster.nodes) require(node.size.cores > 0, "every node can compute");
  for (const Partition& partition : cluster.partitions) require(partition.core_step > 0, "cores are handed out");
  for (const LimitRule& limit : cluster.limits) require(limit.hard >= 0, "no limit is negative");
  for (const Outage& outage : cluster.outages) require(outage.span.start < outage.span.end, "outages take time");
  for (std::size_t i = 1; i < rules.associations.size(); ++i) {
    const slurm::Association& each = rules.associations[i];
    require(each.parent < i, "parents come first");
    require(each.shares >= 0 && each.usage >= 0 && std::isfinite(each.shares + each.usage), "shares are amounts");
  }
}

}  // namespace

/// A form feed separates one file from the next. A part that begins with @ is a change, as `--set config.` makes it.
bool slurm_config(std::string_view /*format*/, const std::string& text) {
  const bool names_a_file = to_lower(text).find("include") != std::string::npos;
  if (names_a_file || names_many_hosts(text)) return false;
  std::vector<ConfigFile> files;
  std::vector<Override> overrides;
  for (std::string_view part : split(text, "\f")) {
    if (part.starts_with('@')) {
      const std::string key(take_until(part, '=').substr(1));
      overrides.push_back({key, std::string(part), {"--set"}});
    } else if (slurm::is_config(part)) {
      files.push_back({"fuzz", std::string(part)});
    }
  }
  JobTable jobs;
  jobs.origin = 0;
  jobs.user.set(0, "a");
  jobs.account.set(0, "sci");
  jobs.submit.set(0, Time(0));
  const auto supply_nodes = [](Cluster& empty) { empty.nodes = {{"n1"}, {"n2"}}; };
  Cluster cluster{.origin = 0};
  check(slurm::read_config({files, overrides, text.size() % 2 == 0 ? &jobs : nullptr, supply_nodes}, cluster).rules,
        cluster);
  return true;
}

}  // namespace gridwright::fuzz
