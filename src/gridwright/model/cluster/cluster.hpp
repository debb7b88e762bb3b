#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/model/cluster/island_access.hpp>
#include <gridwright/model/cluster/limits.hpp>
#include <gridwright/model/cluster/reservation.hpp>
#include <gridwright/model/cluster/resources.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// Who may be on a node together.
enum class NodeAccess : std::uint8_t { shared, one_user, one_job, one_task };

struct Node {
  std::string name;
  Resources size{1, 0, ample, ample};
  double speed = 1;      ///< Operations a second, per core.
  double bandwidth = 0;  ///< Bytes a second at which a job's input is staged; 0 if that takes no time.
  std::vector<std::string> features;
  std::string gpu_type;  ///< Several are separated by commas, and share one count.
  NodeAccess access = NodeAccess::shared;
  std::optional<NodeId> model;  ///< The node that it is a copy of, which is no copy itself.

  /// Every node has the empty type.
  [[nodiscard]] bool has_gpu_type(std::string_view type) const;
};

/// A sum over what a job holds. Memory is MiB.
struct ResourceWeights {
  double per_core = 0;
  double per_node = 0;
  double per_mebibyte = 0;
  double per_gpu = 0;
  bool takes_largest = false;  ///< The largest term in place of the sum.

  [[nodiscard]] double of(double cores, double nodes, double memory, double gpus) const;
};

/// The nodes and rules of one queue. Partitions may overlap.
struct Partition {
  std::string name;
  NodeSet nodes;
  Seconds max_time = forever;
  Seconds default_time = unknown<double>;  ///< The limit of a job that gives none.
  std::int32_t default_memory_per_core = 0;
  bool is_exclusive = false;  ///< Its jobs hold whole nodes.
  double priority = 0;
  ByCredential<std::vector<std::string>> allowed;  ///< An empty list allows every name.
  ByCredential<std::vector<std::string>> denied;
  std::int32_t default_memory_per_node = 0;
  std::int32_t default_memory_per_gpu = 0;
  std::int32_t most_memory_per_core = 0;  ///< If above 0, a job that asks for more gets more cores.
  std::int32_t core_step = 1;             ///< Cores are handed out in multiples of this, as the threads of one are.
  ResourceWeights billing{.per_core = 1};
};

/// What a job is billed for each second: its cores, unless its partition has weights.
inline double billing_of(const Partition* partition, double cores, double nodes, double memory, double gpus) {
  return partition != nullptr ? partition->billing.of(cores, nodes, memory, gpus) : cores;
}

struct Qos {
  std::string name;
  double priority = 0;
  std::vector<std::string> preempts;
  bool is_exclusive = false;
  Seconds default_time = forever;  ///< Bounds the limit of a job that leaves that to its partition.
  bool lifts_max_time = false;     ///< Its jobs may ask for more time than their partition allows.
};

/// A job's limit, where `asked` is unknown if it gives none and `forever` if it wants the most that it can have.
Seconds time_limit_of(Seconds asked, const Partition* partition, const Qos* qos);

bool is_over_max_time(Seconds limit, const Partition* partition, const Qos* qos);

struct License {
  std::string name;
  std::int32_t count = 0;
};

/// Nodes that go away without notice. Planned downtime is a Reservation that admits nobody.
struct Outage {
  NodeSet nodes;
  Span span{Time::dawn(), Time::never()};
  bool drains = false;  ///< Running jobs may finish. Otherwise they are requeued.
};

/// Gives a name to the jobs that match and lack one, such as a default account.
struct DefaultName {
  Credentials pattern;
  Credential kind;
  std::string name;
};

/// A machine of nodes, and the rules that hold on it under any scheduler.
struct Cluster {
  std::vector<Node> nodes;
  std::vector<Partition> partitions;
  std::vector<NodeSet> islands;  ///< If there are any, each job lies within one of them.
  IslandAccess island_access;
  std::vector<Qos> qos;
  std::vector<License> licenses;
  std::vector<LimitRule> limits;
  std::vector<Reservation> reservations;
  std::vector<Outage> outages;
  std::vector<DefaultName> default_names;  ///< Applied in order.

  /// The nodes only stand for a count of cores, so what jobs ask of real nodes is not looked at.
  bool counts_cores_only = false;

  /// A job that asks for a number of nodes has the same number of cores on each, where the nodes allow it.
  bool spreads_evenly = true;

  Zone zone;
  std::optional<double> origin;

  /// Where the replay takes over from the log. A job that started earlier keeps its place, whatever the rules are now.
  Time opening = Time::dawn();

  [[nodiscard]] std::int64_t cores() const;
  [[nodiscard]] std::int64_t cores_of(const NodeSet& some) const;
  [[nodiscard]] const Partition* find_partition(std::string_view name) const;
  [[nodiscard]] const Qos* find_qos(std::string_view name) const;

  /// The first partition of a queue, or of several separated by commas; null if there is none.
  [[nodiscard]] const Partition* partition_of_queue(std::string_view queue) const;

  /// A job's names, with defaults for those that it lacks.
  [[nodiscard]] Credentials credentials_of(const JobTable& jobs, Row row) const;

  /// The nodes that a queue, or any of several separated by commas, may use. All, if the cluster has no such partition.
  [[nodiscard]] NodeSet nodes_of_queue(std::string_view queue) const;

  /// The nodes that satisfy an expression such as `ib&(amd|intel)`. Commas, colons and blanks mean `&`.
  [[nodiscard]] NodeSet nodes_with(std::string_view features) const;

  /// Makes room in every set for nodes that were added to the list.
  void grow_sets();
};

/// Finds nodes by name.
class NodeNames {
 public:
  /// Throws InputError if two nodes have one name.
  explicit NodeNames(const std::vector<Node>& nodes);

  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;

  /// The nodes of a host list. Throws InputError for an unknown name.
  [[nodiscard]] NodeSet of_list(std::string_view hosts) const;

  /// The same, passing over unknown names.
  [[nodiscard]] NodeSet known_of_list(std::string_view hosts) const;

 private:
  Names names_;
};

/// The table's column for a credential.
const NameColumn& column_of(const JobTable& jobs, Credential kind);

}  // namespace gridwright
