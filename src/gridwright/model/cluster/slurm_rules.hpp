#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/scheduler_rules.hpp>

// What Slurm's configuration says beyond the machine and its limits.
namespace gridwright::slurm {

/// An account, or a user within one.
struct Association {
  std::string account;
  std::string user;          ///< Empty for the account itself.
  std::uint32_t parent = 0;  ///< Comes earlier in the list. The root is first, and its own parent.
  double shares = 1;
  bool uses_parent = false;  ///< `Fairshare=parent`
  double priority = 0;
  double usage = 0;  ///< Billing-seconds at the start, without those of its children.
};

/// A user, an account, and a partition or none.
using AssociationKey = std::tuple<std::string, std::string, std::string>;

enum class UsageReset : std::uint8_t { none, daily, weekly, monthly, quarterly, yearly };

struct PriorityRules {
  bool is_multifactor = true;
  double age = 0;
  double association = 0;
  double fair_share = 0;
  double size = 0;
  double partition = 0;
  double qos = 0;
  ResourceWeights resources;

  Seconds max_age = week;
  Seconds period = 5 * minute;
  Seconds half_life = week;  ///< 0 for no decay.
  UsageReset reset = UsageReset::none;
  bool is_fair_tree = true;
  double dampening = 1;
  bool favors_small = false;
  bool size_is_relative_to_time = false;
  bool scales_association = true;
  bool scales_partition = true;
  bool scales_qos = true;
  bool scales_resources = true;
};

/// A depth of 0 is no limit.
struct MainRules {
  Seconds interval = minute;
  Seconds delay = 3;
  std::int32_t depth = 100;
  std::int32_t partition_depth = 0;
  std::int32_t most_starts = 0;
  bool defers = false;
  bool limits_block = false;
};

struct BackfillRules {
  bool is_on = true;
  Seconds interval = 30;
  Seconds window = day;
  Seconds resolution = minute;
  std::int32_t depth = 500;
  std::int32_t user_depth = 0;
  std::int32_t partition_depth = 0;
  std::int32_t association_depth = 0;
  std::int32_t user_partition_depth = 0;
  std::int32_t most_starts = 0;

  // Below either, a job neither reserves nor blocks.
  Seconds least_age = 0;
  double least_priority = 0;
};

enum class PreemptBy : std::uint8_t { none, tier, qos };

struct PartitionRules {
  std::int32_t tier = 1;
  std::optional<Preemption> preemption;  ///< What happens to its jobs under PreemptBy::tier.
  double memory = 0;                     ///< Installed, also where memory is not scheduled.
};

struct QosRules {
  double usage_factor = 1;
  std::optional<Preemption> preemption;  ///< What happens to its jobs under PreemptBy::qos.
  std::optional<Seconds> exempt_time;
  bool never_reserves = false;
};

struct Rules {
  std::uint64_t seed = 1;
  PriorityRules priority;
  MainRules main;
  BackfillRules backfill;
  Seconds overrun = 0;

  PreemptBy preempt_by = PreemptBy::none;
  Seconds exempt_time = 0;
  bool preempts_youngest_first = false;

  std::vector<PartitionRules> partitions;  ///< In the cluster's order, as are the next three.
  std::vector<QosRules> qos;
  std::vector<double> node_weights;
  std::vector<std::uint32_t> node_switches;  ///< Empty without a topology.
  bool takes_least_loaded = false;
  std::optional<NodeChoice> node_choice;

  std::vector<Association> associations{{.account = "root"}};
  std::map<AssociationKey, std::uint32_t> users;  ///< Positions in `associations`.
};

}  // namespace gridwright::slurm
