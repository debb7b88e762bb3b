#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/core/names.hpp>
#include <gridwright/model/platform/cluster.hpp>
#include <gridwright/model/step_trace.hpp>

namespace gridwright {

enum class LinkSharing : std::uint8_t {
  shared,        ///< One capacity for both directions.
  split_duplex,  ///< One for each.
  fat_pipe,      ///< Limits each flow, but not their sum.
};

/// Hosts, routers and links, in nested areas (SimGrid's zones) that each say how to get between their members.
/// Whatever adds to it throws InputError with the cause.
class Platform {
 public:
  using AreaId = std::uint32_t;
  using Trace = std::shared_ptr<const StepTrace>;

  static constexpr AreaId root = 0;
  static constexpr std::size_t most_nodes = 5'000'000;
  static constexpr std::size_t most_links = 20'000'000;
  static constexpr double least_bandwidth = 1e-3;

  struct Host {
    double speed = 1;
    std::int32_t cores = 0;  ///< 0 for a router.
    Trace speed_trace;
    Trace state_trace;
  };

  struct Node {
    Host host;
    AreaId area;
    std::uint32_t member;  ///< Its number in the area.
  };

  struct Link {
    double bandwidth = 0;
    Seconds latency = 0;
    LinkSharing sharing = LinkSharing::shared;
    bool is_down_half = false;
    Trace bandwidth_trace;
    Trace latency_trace;
    Trace state_trace;

    [[nodiscard]] bool varies() const { return bandwidth_trace || latency_trace || state_trace; }
  };

  /// A way from one member of an area to another. Where a member is an area, it begins or ends at a node inside.
  struct Way {
    Endpoint from;
    Endpoint to;
    std::uint32_t from_member;
    std::uint32_t to_member;
    std::vector<LinkId> links;
  };

  enum class WayKind : std::uint8_t {
    route,  ///< The way between those two members, and no others.
    hop,    ///< Shortest paths are made of these.
  };

  /// Which of equally short paths is taken: the one that SimGrid's routing of that name takes.
  enum class Ties : std::uint8_t { floyd, dijkstra };

  struct Area {
    std::string name;
    AreaId parent = root;
    std::uint32_t member = 0;  ///< Its number in its parent.
    std::uint32_t depth = 0;
    std::uint32_t members = 0;
    Ties ties = Ties::floyd;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Way> routes;
    std::vector<Way> hops;
    std::optional<ClusterWiring> wiring;
  };

  struct Cluster {
    std::string name;
    std::string prefix;
    std::string suffix;
    std::vector<std::uint32_t> numbers;  ///< Of its hosts.
    std::string router;
    Host host;
    Link link;
    std::optional<Link> backbone;
    std::optional<Link> loopback;
    ClusterWiring wiring;
  };

  AreaId add_area(std::string_view name, AreaId parent, Ties ties = Ties::floyd);
  Endpoint add_node(std::string_view name, AreaId area, Host host);

  /// A split-duplex link becomes `NAME_UP`, which is returned, and `NAME_DOWN`.
  LinkId add_link(std::string_view name, Link link);

  /// Returns its router.
  Endpoint add_cluster(Cluster cluster, AreaId parent);

  void add_way(AreaId area, WayKind kind, Endpoint from, Endpoint to, std::vector<LinkId> links, bool is_symmetric);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] std::span<const Area> areas() const { return areas_; }
  [[nodiscard]] std::string_view node_name(Endpoint node) const { return node_names_[node + 1]; }
  [[nodiscard]] std::string_view link_name(LinkId link) const { return link_names_[link + 1]; }

  [[nodiscard]] std::optional<Endpoint> find_node(std::string_view name) const;

  /// These throw InputError with the nearest name. A split-duplex link's own name means its upward half.
  [[nodiscard]] Endpoint node_named(std::string_view name) const;
  [[nodiscard]] LinkId link_named(std::string_view name) const;

  /// The same cable in the other direction.
  [[nodiscard]] LinkId reverse(LinkId link) const;

  /// The area directly within `area` that holds a node; `area` if the node is a member itself, nothing if outside.
  [[nodiscard]] std::optional<AreaId> holder(AreaId area, Endpoint node) const;

 private:
  [[nodiscard]] std::uint32_t member_of(AreaId area, Endpoint node) const;

  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::vector<Area> areas_{1};
  Names node_names_;
  Names link_names_;
};

}  // namespace gridwright
