#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>

namespace gridwright::slurm {

/// Some of the nodes of one word of a NodeSet. A job's nodes lie close together, so a few patches hold them.
struct Patch {
  std::uint32_t word;
  std::uint64_t nodes;

  /// For plain x86-64, std::popcount is a call into a library, which took a sixth of a large run.
  [[nodiscard]] std::int32_t count() const {
    std::uint64_t sums = nodes - (nodes >> 1 & 0x5555555555555555);
    sums = (sums & 0x3333333333333333) + (sums >> 2 & 0x3333333333333333);
    return static_cast<std::int32_t>(((sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
  }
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

  Resources room;
  bool needs_idle_node = false;
  NodeSet nodes;  ///< Those that are large enough.
  std::size_t count = 0;
  std::vector<Opening> by_time;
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
  std::vector<std::uint64_t> changed_;
  std::vector<Openings::Opening> fresh_;
  std::vector<Openings::Opening> merged_;
};

}  // namespace gridwright::slurm
