#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/cluster/shapes.hpp>
#include <gridwright/batch/slurm/openings.hpp>
#include <gridwright/batch/slurm/priority.hpp>

namespace gridwright::slurm {

/// Waiting jobs of one shape and length, so that what a cycle finds out about one holds for all.
struct Twins {
  using Key = std::tuple<ShapeId, Seconds, std::uint32_t, std::uint32_t>;

  Key key;
  std::size_t jobs = 0;
  Need need;

  std::uint64_t cycle = 0;  ///< The one that the rest is about.
  bool may_fit = true;
  std::uint64_t fitted_at = 0;  ///< The revision of the plan at which `witness` was free.
  Placement witness;
  Time not_before;
};

/// Waiting jobs of one identity and shape, under the same limits, whose priorities differ only by their age. They
/// never change places, so only the first few need to be ranked.
struct Line {
  using Key = std::tuple<std::uint32_t, ShapeId, double, Seconds, std::uint32_t>;

  Key key;
  std::size_t ranked = 0;
  std::optional<JobId> last_ranked;  ///< Nothing if that one has left, and then none is hidden.
  std::list<QueueEntry> hidden;

  // Of the last to join.
  std::uint32_t arrival = 0;
  Time since = Time::dawn();
};

/// The waiting jobs in Slurm's order.
class Queue {
 public:
  enum class Next : std::uint8_t {
    go_on,
    skip_line,  ///< The rest of this job's line is of no interest, though some of it may still come.
    stop,
  };

  Queue(const Rules& rules, ClusterState& state, Dispatcher& dispatcher, Priority& priority, Shapes& shapes);

  void add(JobId id);
  void withdraw(JobId id);

  /// Calls `visit(entry)`, which returns what is `Next`, in order of the latest priorities. It may start the job.
  /// The entries that it has seen stay where they are until the next visit.
  template <class Visitor>
  void visit_in_order(Visitor visit) {
    rank();
    std::size_t wanted = 0;
    Next next = Next::go_on;
    for (std::size_t position = head_; position < entries_.size() && next != Next::stop; ++position) {
      QueueEntry& entry = entries_[position];
      const bool hides_others = !entry.line->hidden.empty() && entry.line->last_ranked == entry.id;
      if ((next = visit(entry)) == Next::skip_line) continue;
      ++wanted;
      if (hides_others) rank_more_of(*entry.line);
    }
    most_wanted_ = std::max(most_wanted_, wanted);
  }

  [[nodiscard]] bool empty() const { return waiting_ == 0; }
  [[nodiscard]] const std::vector<std::size_t>& waiting_by_partition() const { return by_partition_; }

  /// Whether a job that cannot start may keep others from the nodes.
  [[nodiscard]] bool may_reserve(const QueueEntry& entry) const;

  [[nodiscard]] bool is_preemptor(const ClusterJob& job) const;

  /// The running jobs that must go for this one to start, on the placement that this leaves in it. None if it cannot.
  std::vector<JobId> victims_for(JobId id);

  /// Starts a job on its placement.
  void start(QueueEntry& entry, std::span<const JobId> victims = {});

 private:
  Twins& twins_of(JobId id);
  Line& line_of(const QueueEntry& entry);
  void rank();
  void append(const QueueEntry& entry);
  void merge_from(std::size_t position);
  void rank_more_of(Line& line);
  void hide_unwanted();
  [[nodiscard]] std::optional<Preemption> preemption_of(const ClusterJob& victim) const;
  [[nodiscard]] bool may_preempt(const ClusterJob& job, const ClusterJob& victim) const;
  void remove(QueueEntry& entry);

  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  Priority& priority_;
  Shapes& shapes_;

  std::vector<QueueEntry> entries_;  ///< Those that are not hidden in their lines.
  std::size_t head_ = 0;             ///< Most jobs leave near the front, so gaps are closed towards the back.
  std::size_t gaps_until_ = 0;
  std::vector<QueueEntry> arrivals_;
  Time ranked_at_ = Time::dawn();
  std::size_t most_wanted_ = 0;  ///< By one visit since then.
  std::size_t left_unhidden_ = 0;
  std::size_t waiting_ = 0;
  std::vector<std::size_t> by_partition_;
  std::int32_t lowest_tier_ = any_number;
  std::map<Twins::Key, Twins> twins_;
  std::map<Line::Key, Line> lines_;
};

}  // namespace gridwright::slurm
