#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {

/// OptorSim's routes: the widest bottleneck, then the fewest hops, then the widest other links. A platform with
/// clusters, zones or listed routes keeps its own routes. The platform must outlive this.
class WidestRoutes {
 public:
  explicit WidestRoutes(const Platform& platform);

  /// Valid for as long as this is. Empty from a node to itself, and if there is no way.
  const std::vector<LinkId>& between(Endpoint from, Endpoint to);

 private:
  using Hop = const Platform::Way*;

  [[nodiscard]] double width(Hop hop) const;
  [[nodiscard]] std::vector<double> widths_from(Endpoint source) const;

  /// For each node, the last hop on the way to it, over hops of at least this width.
  [[nodiscard]] std::vector<Hop> tree_from(Endpoint source, double least_width) const;

  const Platform& platform_;
  RouteFinder own_routes_;
  std::vector<std::vector<Hop>> hops_from_;  ///< Empty if the platform keeps its own routes.
  std::unordered_map<Endpoint, std::vector<double>> widths_;
  std::map<std::pair<Endpoint, double>, std::vector<Hop>> trees_;
  std::unordered_map<std::uint64_t, std::vector<LinkId>> routes_;
};

}  // namespace gridwright
