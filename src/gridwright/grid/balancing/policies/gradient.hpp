#pragma once

#include <vector>

#include <gridwright/grid/balancing/topology.hpp>

namespace gridwright::balancing {

/// The gradient model's surface: how many hops each node believes itself to be from a lightly loaded one.
class Proximities {
 public:
  /// All start at `far()`. The topology must outlive this.
  explicit Proximities(const Topology& topology)
      : topology_(&topology), far_(topology.diameter() + 1), hops_(topology.size(), far_) {}

  /// One round, in which every node hears its neighbours' last values. A node that is down has an infinite load.
  void update(std::span<const double> loads, double low_mark);

  [[nodiscard]] const std::vector<std::uint32_t>& hops() const { return hops_; }

  /// One more than the diameter, which stands for no light node at all.
  [[nodiscard]] std::uint32_t far() const { return far_; }

 private:
  const Topology* topology_;
  std::uint32_t far_;
  std::vector<std::uint32_t> hops_;
};

}  // namespace gridwright::balancing
