#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// Says which links a route must avoid; empty for none.
using LinkFilter = std::function<bool(LinkId)>;

/// The paths of fewest links over an area's hops. Of equally short ones it takes the one that Floyd's algorithm would,
/// as SimGrid does. Members that hang on a single neighbour are left out of the search, so hosts cost nothing.
class ShortestPaths {
 public:
  /// The area must outlive this.
  explicit ShortestPaths(const Platform::Area& area);

  /// The hops between two different members; none if there is no path.
  std::vector<const Platform::Way*> find(std::uint32_t from, std::uint32_t to, const LinkFilter& is_down);

 private:
  using Hop = const Platform::Way*;

  /// For each member of the core, the last hop on the way to it.
  using Tree = std::vector<Hop>;

  struct Member {
    bool is_leaf = false;
    std::uint32_t place = 0;  ///< In the core.
    Hop out = nullptr;        ///< A leaf's only hops.
    Hop in = nullptr;
  };

  [[nodiscard]] Tree grow(std::uint32_t source, const LinkFilter& is_down) const;
  [[nodiscard]] bool is_preferred(const Tree& tree, const std::vector<std::size_t>& lengths, std::uint32_t a,
                                  std::uint32_t b) const;
  [[nodiscard]] std::uint32_t tail(Hop hop) const { return members_[hop->from_member].place; }

  std::vector<Member> members_;
  std::vector<std::vector<Hop>> hops_from_;  ///< Within the core.
  std::unordered_map<std::uint32_t, Tree> trees_;
};

}  // namespace gridwright
