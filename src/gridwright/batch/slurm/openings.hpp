#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>

namespace gridwright::slurm {

/// The words of a NodeSet.
using Words = std::vector<std::uint64_t>;

/// Some of the nodes of one word of a NodeSet. A job's nodes lie close together, so a few patches hold them.
struct Patch {
  std::uint32_t word;
  std::uint64_t nodes;

  [[nodiscard]] std::int32_t count() const { return std::popcount(nodes); }
};

/// When running jobs will have left some room on each of a set of nodes. It is kept from cycle to cycle.
struct Openings {
  struct Opening {
    Time time;
    Patch patch;
    std::size_t nodes_so_far = 0;  ///< With those of all earlier ones.
  };

  /// No job of at least this many nodes and this length can start earlier in the current plan.
  struct Bound {
    std::size_t nodes;
    Seconds length;
    Time time;
  };

  /// How many of `by_time` come by then.
  [[nodiscard]] std::size_t count_until(Time time) const;

  /// When so many of the `offered` nodes will have opened; `never` unless that is by `latest`.
  [[nodiscard]] Time time_with(std::size_t wanted, const Words& offered, Time latest) const;

  /// Finds the `offered` nodes that open by `latest`. Returns when the last of them does, but at least `earliest`.
  Time gather(const Words& offered, Time earliest, Time latest, Words& opened) const;

  /// To be called when `by_time` has changed.
  void add_up();

  Resources room;
  bool needs_idle_node = false;
  NodeSet nodes;  ///< Those that are large enough.
  std::size_t count = 0;
  std::vector<Opening> by_time;
  std::size_t stride = 1;
  Words unions;  ///< One set after another: the nodes of the first 0, `stride`, 2 * `stride` ... openings.
  mutable std::array<std::size_t, 64> recent_counts{};
  std::uint64_t revision = 0;
  std::vector<Bound> bounds;
  std::uint64_t plan = 0;  ///< The one that they are about.
};

/// A job as it is planned: an even share on each of so many nodes.
struct Need {
  std::shared_ptr<Openings> openings;
  std::size_t nodes = 0;
};

/// The expected ends of the running jobs, node by node.
class Releases {
 public:
  explicit Releases(const ClusterState& state);

  void running(const ClusterJob& job) { add_run(job.hold); }
  void stopped(const ClusterJob& job);

  /// The expected end of some running job has moved.
  void disturbed() { ends_have_moved_ = true; }

  Need need_of(const ClusterJob& job);

  /// Looks again at the nodes on which a job has started or ended.
  void refresh(Openings& openings);

 private:
  struct Run {
    Time end;
    Resources held;
    HoldId hold;
  };

  std::shared_ptr<Openings> openings_for(const GroupDemand& group, const Resources& room, bool needs_idle_node);
  void add_run(HoldId id);
  void note_change(NodeId node);
  void find_changes(const Openings& openings);
  [[nodiscard]] Time opening_of(NodeId node, const Openings& openings) const;

  const ClusterState& state_;
  std::vector<std::vector<Run>> runs_;  ///< By node, the latest end first.
  std::uint64_t revision_ = 1;
  std::vector<std::uint64_t> node_changed_at_;
  std::vector<std::uint64_t> word_changed_at_;
  bool ends_have_moved_ = false;
  std::map<std::pair<const Eligible*, std::array<std::int32_t, 5>>, std::shared_ptr<Openings>> openings_;
  std::size_t openings_kept_ = 0;

  // Scratch.
  Words changed_;
  std::vector<Openings::Opening> fresh_;
  std::vector<Openings::Opening> merged_;
};

}  // namespace gridwright::slurm
