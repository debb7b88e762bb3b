#include <algorithm>

#include <gridwright/batch/cluster/node_search.hpp>

namespace gridwright {
namespace {

using End = Availability::End;

/// Walks through the ends of runs and plans, in order of time.
class Ends {
 public:
  Ends(const Availability& availability, Time after)
      : runs_(later_than(availability.run_ends(), after)), plans_(later_than(availability.plan_ends(), after)) {}

  [[nodiscard]] Time next() const { return std::min(first_of(runs_), first_of(plans_)); }

  /// Calls `visit(hold)` for those that end by `time`.
  template <class Visitor>
  void pass(Time time, Visitor visit) {
    for (std::span<const End>* ends : {&runs_, &plans_}) {
      for (; first_of(*ends) <= time; *ends = ends->subspan(1)) visit(ends->front().hold);
    }
  }

 private:
  static Time first_of(std::span<const End> ends) { return ends.empty() ? Time::never() : ends.front().time; }
  static std::span<const End> later_than(const std::vector<End>& ends, Time time) {
    return {std::ranges::partition_point(ends, [time](const End& end) { return end.time <= time; }), ends.end()};
  }

  std::span<const End> runs_;
  std::span<const End> plans_;
};

}  // namespace

/// No start can be earlier than the time by which enough cores are free anywhere. `now` if they are already.
Time NodeSearch::first_time_with_cores(std::int32_t cores, Time now) const {
  std::int64_t free = availability_.free_cores();
  if (free >= cores) return now;
  for (const End& end : availability_.run_ends()) {
    if ((free += end.cores) >= cores) return std::max(end.time, now);
  }
  return Time::never();
}

Time NodeSearch::earliest(const ClusterJob& job, Time now, Placement& placement, Time before) {
  Time start = first_time_with_cores(job.demand.cores, now);
  if (start >= before) return Time::never();
  if (start > now && place(job, start, now, placement)) return start;

  // A node gains room only when a hold on it ends, so the counts kept here are never too low. They only decide when a
  // real search is worth making.
  const GroupDemand& group = job.demand.groups.front();
  const NodeSet& eligible = group.eligible->nodes;
  const double others_take =
      group.nodes > 0 ? (group.nodes - 1.0) * std::min(group.most_per_node, group.eligible->most_cores) : forever;
  const double least_useful = group.tasks - others_take;
  std::int64_t tasks = 0;
  std::int32_t nodes = 0;
  tasks_by_node_.assign(access_.size(), 0);
  (counted_ = eligible).clear();
  const auto recount = [&](NodeId node) {
    if (node >= access_.size() || !eligible.contains(node) || !availability_.usable().contains(node)) return;
    const Resources room = availability_.free_during(node, {start, start + job.estimate}, Time::dawn(),
                                                     job.identity->ids[Credential::user]);
    std::int32_t here = tasks_in(room, node, group, job.demand.is_exclusive);
    if (here < least_useful) here = 0;
    tasks += here - tasks_by_node_[node];
    nodes += (here > 0 ? 1 : 0) - (tasks_by_node_[node] > 0 ? 1 : 0);
    tasks_by_node_[node] = here;
    counted_.set(node, here > 0);
  };
  eligible.for_each(recount);
  const auto suffice = [&] { return tasks >= group.tasks && nodes >= group.nodes; };

  Ends ends(availability_, start);
  Time last_end = std::max(start, closures_.steady_from());
  while (true) {
    const Time next_end = ends.next();
    if (next_end < Time::never()) last_end = std::max(last_end, next_end);
    start = suffice() ? std::min(next_end, closures_.next_opening(start)) : next_end;
    if (start >= before || start > last_end + week + day) return Time::never();
    ends.pass(start, [&](HoldId hold) {
      for (const Share& share : availability_[hold].placement) recount(share.node);
    });
    // A later start may reach into plans that an earlier one did not.
    if (suffice() && !availability_.plan_ends().empty()) counted_.for_each(recount);
    if (suffice() && place(job, start, now, placement)) return start;
  }
}

}  // namespace gridwright
