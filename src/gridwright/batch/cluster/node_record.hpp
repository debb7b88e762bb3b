#pragma once

#include <string>
#include <vector>

#include <gridwright/batch/cluster/cluster_job.hpp>
#include <gridwright/core/datum.hpp>
#include <gridwright/core/host_list.hpp>

namespace gridwright {

/// What the results say of nodes: where each job ran, and how the load was spread.
class NodeRecord {
 public:
  explicit NodeRecord(const Cluster& cluster);

  /// `n[1-4]*8 n7*2`: host lists with the tasks on each host. Task groups are separated by ` + `.
  /// Valid until the next call.
  std::string_view host_list(const ClusterJob& job);

  void started(std::size_t nodes_examined, Seconds staging);
  void ran(const ClusterJob& job, Span span);
  void preempted() { ++preemptions_; }

  [[nodiscard]] Datum figures() const;

 private:
  const Cluster& cluster_;
  std::vector<NumberedName> names_;
  std::vector<double> core_seconds_;
  std::size_t starts_ = 0;
  std::size_t nodes_examined_ = 0;
  std::size_t preemptions_ = 0;
  Seconds staging_ = 0;

  std::vector<std::uint64_t> sorted_;
  std::string text_;
};

}  // namespace gridwright
