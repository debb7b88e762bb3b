#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/model/scheduler_rules.hpp>

// The settings of Maui and Moab that are the scheduler's own. Nodes, limits and reservations are in the Cluster.
namespace gridwright::maui {

enum class Component : std::uint8_t { credential, fair_share, resources, service, target, data };

/// The first five follow Credential, and so do the next five.
enum class Term : std::uint8_t {
  user,
  group,
  account,
  queue,
  qos,
  fs_user,
  fs_group,
  fs_account,
  fs_queue,
  fs_qos,
  nodes,
  cores,
  memory,
  swap,
  disk,
  wall_time,
  core_seconds,
  equivalents,
  user_cores,
  user_jobs,
  queue_time,
  xfactor,
  bypass,
  soft_violation,
  target_xfactor,
  target_queue_time,
  staging,
};

struct TermInfo {
  std::string_view name;  ///< Its settings are this with WEIGHT and CAP.
  Component component;
};

inline constexpr auto component_names =
    std::to_array<std::string_view>({"CRED", "FS", "RES", "SERVICE", "TARGET", "DATA"});

/// In the order of Term.
inline constexpr auto terms = [] {
  using enum Component;
  return std::to_array<TermInfo>({
      {"USER", credential},      {"GROUP", credential},       {"ACCOUNT", credential}, {"CLASS", credential},
      {"QOS", credential},       {"FSUSER", fair_share},      {"FSGROUP", fair_share}, {"FSACCOUNT", fair_share},
      {"FSCLASS", fair_share},   {"FSQOS", fair_share},       {"NODE", resources},     {"PROC", resources},
      {"MEM", resources},        {"SWAP", resources},         {"DISK", resources},     {"WALLTIME", resources},
      {"PS", resources},         {"PE", resources},           {"UPROC", resources},    {"UJOB", resources},
      {"QUEUETIME", service},    {"XFACTOR", service},        {"BYPASS", service},     {"SPVIOLATION", service},
      {"TARGETXFACTOR", target}, {"TARGETQUEUETIME", target}, {"STAGETIME", data},
  });
}();

/// A cap bounds a value from above before it is weighed.
struct Weight {
  double weight = 0;
  double cap = forever;

  [[nodiscard]] double of(double value) const { return weight * (value < cap ? value : cap); }
};

struct ShareTarget {
  enum class Kind : std::uint8_t { none, both_ways, floor, ceiling, absolute_cap, relative_cap };
  Kind kind = Kind::none;
  double value = 0;
};

/// What a USERCFG, GROUPCFG, ACCOUNTCFG, CLASSCFG or QOSCFG line says of the scheduler's own matters.
struct CredentialRules {
  double priority = 0;
  ShareTarget share;
  double queue_time_weight = 0;
  double xfactor_weight = 0;
  double xfactor_target = 0;
  Seconds queue_time_target = 0;
  bool is_preemptor = false;
  bool is_preemptee = false;
  bool never_backfills = false;
  bool never_reserves = false;
  bool always_reserves = false;
};

/// Jobs of these QoS share a number of reservations. An empty list is every QoS.
struct ReservationBucket {
  std::vector<std::string> qos;
  std::int32_t depth = 1;
};

/// One term of PRIORITYF.
enum class NodeFact : std::uint8_t {
  free_disk,
  free_memory,
  free_cores,
  disk,
  memory,
  cores,
  jobs,
  load,
  priority,
  speed
};

struct NodeRules {
  double priority = 0;
  std::vector<std::pair<NodeFact, double>> formula;
};

enum class Backfill : std::uint8_t { first_fit, none, best_fit, greedy, preempt };
enum class BackfillMetric : std::uint8_t { cores, nodes, seconds, core_seconds };
enum class Reserving : std::uint8_t { current_highest, highest, never };
enum class Usage : std::uint8_t { off, dedicated_cores, dedicated_equivalents, utilized };
enum class Allocation : std::uint8_t {
  last,
  first,
  least_resources,
  cpu_load,
  priority,
  fastest,
  balance,
  contiguous,
  data
};

inline constexpr std::string_view default_name = "DEFAULT";

struct Rules {
  Rules() {
    components.fill({1});
    (*this)[Term::queue_time].weight = 1;
  }

  Weight& operator[](Term term) { return weights[static_cast<std::size_t>(term)]; }
  const Weight& operator[](Term term) const { return weights[static_cast<std::size_t>(term)]; }
  Weight& operator[](Component component) { return components[static_cast<std::size_t>(component)]; }
  const Weight& operator[](Component component) const { return components[static_cast<std::size_t>(component)]; }

  template <class Predicate>
  [[nodiscard]] bool any_credential(Predicate holds) const {
    return std::ranges::any_of(credentials.items, [&](const auto& by_name) {
      return std::ranges::any_of(by_name, [&](const auto& named) { return holds(named.second); });
    });
  }

  [[nodiscard]] bool may_preempt() const {
    return backfill == Backfill::preempt || any_credential(std::mem_fn(&CredentialRules::is_preemptor));
  }

  [[nodiscard]] bool has_share_caps() const {
    return any_credential([](const CredentialRules& own) { return own.share.kind >= ShareTarget::Kind::absolute_cap; });
  }

  bool is_moab = false;
  Seconds poll_interval = 60;
  bool begins_late = false;  ///< In SIMULATION mode the first iteration is one interval after the first job.
  Seconds overrun = 600;

  std::array<Weight, component_names.size()> components;
  std::array<Weight, terms.size()> weights;
  Seconds least_xfactor_limit = 120;
  bool allows_negative_priority = false;
  bool blocks_negative_priority = false;
  bool always_accrues = false;  ///< Otherwise a hard limit restarts a job's time in the queue.
  ByCredential<std::map<std::string, CredentialRules, std::less<>>> credentials;

  Usage usage = Usage::off;
  bool share_is_relative = false;
  UsageWindows windows{12 * hour, 8, 1};

  Backfill backfill = Backfill::first_fit;
  BackfillMetric backfill_metric = BackfillMetric::cores;
  std::size_t backfill_depth = 0;
  std::size_t most_schedules = 10000;
  Reserving reserving = Reserving::current_highest;
  std::vector<ReservationBucket> buckets{1};

  Allocation allocation = Allocation::last;
  bool resumes_search = false;
  std::optional<NodeChoice> node_choice;  ///< In place of both.
  std::map<std::string, NodeRules, std::less<>> nodes;

  Preemption preemption = Preemption::requeue;
  Seconds defer_time = hour;
  std::int32_t defer_count = 24;
  bool allows_groups = false;

  /// Iterations and jobs that can make no difference are left out. Turning that off changes only the speed.
  bool skips_quiet_iterations = true;
};

}  // namespace gridwright::maui
