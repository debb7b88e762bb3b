#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/engine/failure/availability.hpp>
#include <gridwright/engine/network/flow_model.hpp>
#include <gridwright/grid/balancing/topology.hpp>
#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {
class Platform;
}

namespace gridwright::balancing {

class Balancer;

inline constexpr NodeId no_node = UINT32_MAX;

/// Each is per core.
enum class LoadIndex : std::uint8_t { queue, average, utilization };

enum class Control : std::uint8_t { distributed, central, two_level };
enum class Forwarding : std::uint8_t { nat, direct, redirect };

struct NodeSpec {
  std::string name;
  std::int32_t cores = 1;
  double speed = 1;
  Endpoint endpoint = 0;
  std::int32_t weight = 1;  ///< With 0, it gets no tasks.
};

struct InformationSetup {
  LoadIndex index = LoadIndex::queue;
  Seconds window = 1;           ///< Over which loads are averaged.
  Seconds report_interval = 0;  ///< 0 if nodes are probed instead.
};

struct MoveSetup {
  bool is_preemptive = false;
  Seconds cost = 0;
  double state_bytes = 0;  ///< Of a started task that gives no `memory`.
};

/// What carries tasks and requests: a platform, else ports, else nothing that limits them.
struct NetworkSetup {
  Seconds latency = 0;
  std::vector<double> port_rates;
  std::shared_ptr<const Platform> platform;
  FlowModel flow_model;
};

/// The tasks of a team exchange data, which takes time between those on different nodes.
struct TrafficSetup {
  double bytes = 0;                  ///< For each pair.
  std::vector<std::uint32_t> teams;  ///< By task; 0 for none. Empty if there is no traffic.
};

struct StandbySetup {
  Seconds heartbeat;
  std::int32_t misses;
  Seconds takeover;
};

struct ControlSetup {
  Control kind = Control::distributed;
  Seconds decision_time = 0;
  NodeId group_size = 1;
  double group_threshold = 1;  ///< The load from which a group refers arrivals to the top.
  std::optional<FailureRules::Cycle> failure;
  std::optional<StandbySetup> standby;
};

/// Tasks are requests from clients outside the cluster.
struct ServiceSetup {
  Forwarding forwarding = Forwarding::nat;
  Endpoint director = 0;
  Endpoint clients = 0;
  double setup_bytes = 0;
  Seconds linger = 0;  ///< For how long a closed connection counts as inactive.
};

/// All that a run needs besides its tasks. Runs only read it.
struct Setup {
  std::uint64_t seed = 0;
  Time begin;
  std::vector<NodeSpec> nodes;
  std::vector<Topology> groups;  ///< Of consecutive nodes. There is one, unless control has two levels.
  bool shares_cores = false;     ///< If not, tasks queue in order of arrival.
  FailureRules failure;

  std::string policy;
  std::function<std::unique_ptr<Balancer>()> make_balancer;
  bool knows_lengths = false;  ///< Whether estimates are exact.
  bool trusts_limits = false;

  NodeId entry_nodes = 1;       ///< A task arrives at one of the first so many, unless it names its own.
  std::vector<NodeId> origins;  ///< By the names of the `host` column.

  InformationSetup information;
  MoveSetup moves;
  NetworkSetup network;
  TrafficSetup traffic;
  ControlSetup control;
  std::optional<ServiceSetup> service;

  Seconds sample_interval = 1;
  std::size_t most_samples = 2;  ///< On reaching this, the interval doubles.

  [[nodiscard]] std::uint32_t group_of(NodeId node) const { return groups.size() == 1 ? 0 : node / control.group_size; }
  [[nodiscard]] NodeId first_of(std::uint32_t group) const { return group * control.group_size; }
};

}  // namespace gridwright::balancing
