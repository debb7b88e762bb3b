#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <vector>

#include <gridwright/batch/cluster/shapes.hpp>

namespace gridwright {

/// Waiting jobs, sorted by shape only once that is asked for. A job drops out when it no longer waits.
class JobsByShape {
 public:
  JobsByShape(const ClusterState& state, Shapes& shapes) : state_(state), shapes_(shapes) {}

  void add(JobId id);

  /// Call only after `select`, for a job that it gave.
  void remove(JobId id) { ++slots_[id].version; }

  /// Those that were added since the last `select`.
  [[nodiscard]] std::span<const JobId> added() const { return added_; }

  /// The jobs of each shape for which `is_wanted(shortest, count)`, and all shapeless ones.
  template <class Predicate>
  std::vector<JobId>& select(Predicate is_wanted) {
    sort_in();
    selected_.clear();
    for (auto group = groups_.begin(); group != groups_.end();) {
      std::vector<Member>& members = group->second;
      if (!is_present(members.front())) tidy(members);
      if (!members.empty() && (group->first == shapeless || is_wanted(members.front().id, members.size()))) {
        tidy(members);
        for (const Member& member : members) selected_.push_back(member.id);
      }
      group = members.empty() ? groups_.erase(group) : std::next(group);
    }
    return selected_;
  }

 private:
  struct Member {
    JobId id;
    std::uint32_t version;
    Seconds estimate;
  };

  struct Slot {
    std::uint32_t version = 0;
    bool is_added = false;
  };

  [[nodiscard]] bool is_present(const Member& member) const {
    return slots_[member.id].version == member.version && state_.jobs[member.id].status == ClusterJob::Status::waiting;
  }

  void sort_in();
  void tidy(std::vector<Member>& members) const;

  const ClusterState& state_;
  Shapes& shapes_;
  std::vector<Slot> slots_;  ///< By job.
  std::vector<JobId> added_;
  std::map<ShapeId, std::vector<Member>> groups_;  ///< The shortest first. None is empty.
  std::vector<JobId> selected_;
};

}  // namespace gridwright
