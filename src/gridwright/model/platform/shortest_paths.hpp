#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// Says which links a route must avoid; empty for none.
using LinkFilter = std::function<bool(LinkId)>;

/// The paths of fewest links over an area's hops. Of equally short ones it takes the one that SimGrid would.
/// Members that hang on a single neighbour are left out of the search, so hosts cost nothing.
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

  static constexpr std::uint32_t unplaced = -1;

  struct Member {
    bool is_leaf = false;
    std::uint32_t place = unplaced;  ///< In the core.
    Hop out = nullptr;               ///< A leaf's only hops.
    Hop in = nullptr;
  };

  /// What a search needs of a hop, without following it.
  struct Edge {
    Hop hop;
    std::uint32_t head;
    std::uint32_t length;
  };

  void add_to_core(std::uint32_t member);
  [[nodiscard]] Tree grow(std::uint32_t source, const LinkFilter& is_down) const;
  [[nodiscard]] bool is_preferred(const std::vector<std::uint32_t>& parents, const std::vector<std::size_t>& lengths,
                                  std::uint32_t a, std::uint32_t b) const;
  [[nodiscard]] std::uint32_t tail(Hop hop) const { return members_[hop->from_member].place; }

  Platform::Ties ties_;
  std::vector<Member> members_;
  std::vector<std::vector<Edge>> hops_from_;  ///< Within the core.
  std::unordered_map<std::uint32_t, Tree> trees_;
};

}  // namespace gridwright
