#pragma once

#include <vector>

#include <gridwright/batch/cluster/cluster_job.hpp>

namespace gridwright {

/// Which nodes the cluster's reservations close to which jobs, and when.
class Closures {
 public:
  explicit Closures(const Cluster& cluster);

  /// Forgets the reservations that are over.
  void advance(Time now);

  [[nodiscard]] bool empty() const { return coming_.empty(); }

  /// Takes from `nodes` those that are closed to the job at some time in the span. A job that names a reservation
  /// keeps only its nodes, and only if the span lies within it. Sets `welcome` to the nodes that are kept for the job.
  void restrict(const ClusterJob& job, Span span, NodeSet& nodes, NodeSet& welcome);

  /// The reservation that closes some of `nodes` to the job during the span; null if none does.
  const Reservation* obstacle(const ClusterJob& job, Span span, const NodeSet& nodes);

  /// The first time after `time` at which nodes may open to some job.
  Time next_opening(Time time);

  /// From then on reservations only repeat themselves every week.
  [[nodiscard]] Time steady_from() const { return steady_from_; }

 private:
  struct Entry {
    std::size_t index;
    const Reservation* reservation;
    Occurrences occurrences;
  };

  void count_week(Time now);
  static bool closes(Entry& entry, const ClusterJob& job, Span span);

  std::vector<Entry> coming_;  ///< By start.
  Time steady_from_ = Time::dawn();
  Time first_end_ = Time::never();
  Time week_end_ = Time::dawn();
  std::size_t weeks_ = 0;  ///< In which the scheduler ran while a reservation repeated.
};

}  // namespace gridwright
