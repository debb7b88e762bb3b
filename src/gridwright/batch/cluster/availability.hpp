#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/cluster_job.hpp>
#include <gridwright/core/slots.hpp>

namespace gridwright {

/// What is free on each node, now and over time, given the running jobs and the plans made for waiting ones.
class Availability {
 public:
  struct Hold {
    JobId job;
    NameId user;
    Span span;  ///< A run's begins at `dawn`.
    std::int32_t cores;
    Placement placement;
  };

  /// A hold, in a list by time.
  struct End {
    Time time;
    HoldId hold;
    std::int32_t cores;
  };

  explicit Availability(const Cluster& cluster);

  /// A running job holds its shares until it is released, and is expected to end at `until`.
  HoldId occupy(JobId id, const ClusterJob& job, Time until);
  void extend(HoldId hold, Time until);
  void release(HoldId hold);

  /// Frees a run's shares for a trial, and takes them again.
  void lift(HoldId hold);
  void restore(HoldId hold);

  HoldId plan(JobId id, const ClusterJob& job, const Placement& placement, Span span);
  void unplan(HoldId hold);
  void clear_plans();

  /// A node is usable while it has been taken out as often as it was put back.
  void take_out(NodeId node);
  void put_back(NodeId node);

  /// The least that is free for a job of this user throughout a span. One that starts `now` is not given what running
  /// jobs should have freed by now but have not.
  [[nodiscard]] Resources free_during(NodeId node, Span span, Time now, NameId user) const {
    const NodeState& state = nodes_[node];
    if (state.plans.empty() && !state.is_for_one_user)
      return span.start == now ? state.free : free_at(state, span.start);
    return free_around_plans(state, span, now, user);
  }

  /// The most cores that could be taken now and still be held when a plan begins.
  [[nodiscard]] std::int64_t cores_beside(HoldId plan) const;

  /// When plans next leave a node without a free core; `never` if they do not.
  [[nodiscard]] Time full_from(NodeId node, Time now) const;

  [[nodiscard]] const Resources& free_now(NodeId node) const { return nodes_[node].free; }
  [[nodiscard]] const Resources& size(NodeId node) const { return nodes_[node].size; }
  [[nodiscard]] std::size_t jobs_on(NodeId node) const { return nodes_[node].runs.size(); }

  [[nodiscard]] const NodeSet& usable() const { return usable_; }
  [[nodiscard]] const NodeSet& open() const { return open_; }  ///< Usable, with a core free now.
  [[nodiscard]] const NodeSet& idle() const { return idle_; }  ///< Usable, with no job on it now.
  [[nodiscard]] const NodeSet& planned() const { return planned_; }
  [[nodiscard]] std::int64_t free_cores() const { return free_cores_; }  ///< On usable nodes.
  [[nodiscard]] bool all_are_usable() const { return taken_out_ == 0; }

  [[nodiscard]] const Hold& operator[](HoldId hold) const { return holds_[hold]; }

  /// Earliest first.
  [[nodiscard]] const std::vector<End>& run_ends() const { return run_ends_; }
  [[nodiscard]] const std::vector<End>& plan_ends() const { return plan_ends_; }

 private:
  struct Claim {
    Span span;
    Resources held;
    HoldId hold;
    NameId user;
  };

  struct NodeState {
    Resources size;
    Resources free;
    std::vector<Claim> runs;
    std::vector<Claim> plans;  ///< In order of their starts.
    Seconds longest_plan = 0;  ///< At least.
    std::uint32_t taken_out = 0;
    bool is_for_one_user = false;
  };

  static Resources free_at(const NodeState& state, Time time) {
    Resources free = state.size;
    for (const Claim& run : state.runs) {
      if (run.span.end > time) free -= run.held;
    }
    return free;
  }

  [[nodiscard]] static Resources free_around_plans(const NodeState& state, Span span, Time now, NameId user);
  HoldId new_hold(JobId id, const ClusterJob& job, const Placement& placement, Span span, std::vector<End>& ends);
  void drop_hold(HoldId hold, std::vector<End>& ends);
  void set_free(NodeId node, const Resources& free);

  std::size_t node_count_;
  std::vector<NodeState> nodes_;  ///< And then the licences.
  NodeSet usable_;
  NodeSet open_;
  NodeSet idle_;
  NodeSet planned_;
  std::int64_t free_cores_;
  std::size_t taken_out_ = 0;
  Slots<Hold> holds_;
  std::vector<End> run_ends_;
  std::vector<End> plan_ends_;
};

}  // namespace gridwright
