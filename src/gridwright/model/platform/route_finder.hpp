#pragma once

#include <gridwright/model/platform/shortest_paths.hpp>

namespace gridwright {

/// Finds routes on a platform, which must outlive it. It remembers shortest paths, so each thread needs its own.
class RouteFinder {
 public:
  explicit RouteFinder(const Platform& platform) : platform_(platform) {}

  /// Puts the route in `links`; false if there is none. A node's route to itself is empty unless one is declared.
  bool find(Endpoint from, Endpoint to, std::vector<LinkId>& links, const LinkFilter& is_down = {});

  /// Throws InputError if there is no route.
  const std::vector<LinkId>& require(Endpoint from, Endpoint to);

 private:
  bool append(Endpoint from, Endpoint to, std::vector<LinkId>& links, const LinkFilter& is_down);

  const Platform& platform_;
  std::unordered_map<Platform::AreaId, ShortestPaths> shortest_;
  std::vector<LinkId> required_;
};

}  // namespace gridwright
