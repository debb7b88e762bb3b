#include <algorithm>
#include <cmath>

#include <gridwright/batch/cluster/node_record.hpp>

namespace gridwright {

NodeRecord::NodeRecord(const Cluster& cluster) : cluster_(cluster), core_seconds_(cluster.nodes.size()) {
  names_.reserve(cluster.nodes.size());
  for (const Node& node : cluster.nodes) names_.emplace_back(node.name);
}

std::string_view NodeRecord::host_list(const ClusterJob& job) {
  // Group, tasks and node in one number, so that sorting brings equal shares together.
  constexpr int node_bits = 24;
  constexpr int task_bits = 32;
  sorted_.clear();
  for (const Share& share : job.placement) {
    const std::uint64_t position = job.demand.groups[share.group].position;
    if (share.tasks > 0) sorted_.push_back((position << task_bits | share.tasks) << node_bits | share.node);
  }
  std::ranges::sort(sorted_);

  text_.clear();
  HostListWriter hosts(text_);
  for (auto share = sorted_.begin(); share != sorted_.end();) {
    const std::uint64_t kind = *share >> node_bits;
    for (; share != sorted_.end() && *share >> node_bits == kind; ++share)
      hosts.add(names_[*share % (1U << node_bits)]);
    hosts.finish();
    if (const auto tasks = static_cast<std::uint32_t>(kind); tasks > 1) (text_ += '*') += std::to_string(tasks);
    if (share != sorted_.end()) text_ += *share >> (node_bits + task_bits) == kind >> task_bits ? " " : " + ";
  }
  return text_;
}

void NodeRecord::started(std::size_t nodes_examined, Seconds staging) {
  ++starts_;
  nodes_examined_ += nodes_examined;
  staging_ += staging;
}

void NodeRecord::ran(const ClusterJob& job, Span span) {
  for (const Share& share : job.placement) {
    if (share.tasks > 0) core_seconds_[share.node] += share.held.cores * (span.end - span.start);
  }
}

Datum NodeRecord::figures() const {
  Datum figures;
  figures.set("preemptions", preemptions_);
  if (cluster_.counts_cores_only) return figures;

  const auto nodes = static_cast<double>(names_.size());
  const auto busy = [this](std::size_t node) { return core_seconds_[node] / cluster_.nodes[node].size.cores; };
  double mean = 0;
  double variance = 0;
  for (std::size_t node = 0; node < names_.size(); ++node) mean += busy(node) / nodes;
  for (std::size_t node = 0; node < names_.size(); ++node) variance += std::pow(busy(node) - mean, 2) / nodes;
  const auto starts = static_cast<double>(starts_);
  figures.set("nodes", nodes).set("nodes_examined", static_cast<double>(nodes_examined_) / starts);
  return figures.set("node_load_spread", std::sqrt(variance) / mean).set("mean_staging", staging_ / starts);
}

}  // namespace gridwright
