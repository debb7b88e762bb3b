#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {

enum class ClusterTopology : std::uint8_t { star, fat_tree, torus };

/// How a cluster's hosts are wired. Its routes are computed from this as SimGrid computes them, and never stored.
struct ClusterWiring {
  /// One level of a fat tree, from the hosts up. A plain tree has one parent and one cable at every level.
  struct Level {
    std::uint32_t children;
    std::uint32_t parents = 1;
    std::uint32_t cables = 1;  ///< To each parent.
  };

  ClusterTopology topology = ClusterTopology::star;
  std::uint32_t hosts = 0;
  std::vector<Level> levels;
  std::vector<std::uint32_t> dimensions;

  LinkId first_link = 0;
  bool is_split = true;  ///< Each cable is two links, up and down.
  std::optional<LinkId> backbone;
  std::optional<LinkId> first_loopback;

  /// How many hosts the levels or dimensions make, and how many cables. Doubles, so that they cannot overflow.
  [[nodiscard]] double implied_hosts() const;
  [[nodiscard]] double cables() const;

  /// Appends the links between two hosts, numbered from 0. The number `hosts` is the cluster's router.
  void route(std::uint32_t from, std::uint32_t to, std::vector<LinkId>& links) const;
};

}  // namespace gridwright
