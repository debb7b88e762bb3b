#include <algorithm>

#include <fmt/core.h>

#include <gridwright/batch/cluster/cluster_state.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

using End = Availability::End;

/// The jobs of those holds that `is_relevant` picks, the widest first.
template <class Predicate>
std::vector<Row> holders(const ClusterState& state, std::vector<End> ends, Predicate is_relevant) {
  std::erase_if(ends, [&](const End& end) { return !is_relevant(state.availability[end.hold]); });
  std::ranges::stable_sort(ends, std::greater(), &End::cores);
  std::vector<Row> rows;
  rows.reserve(ends.size());
  for (const End& end : ends) rows.push_back(state.jobs[state.availability[end.hold].job].row);
  return rows;
}

Obstacle limit_obstacle(const ClusterState& state, const Throttle& throttle, bool is_soft) {
  const double value = is_soft ? std::min(throttle.rule->soft, throttle.rule->hard) : throttle.rule->hard;
  return {"limit",
          fmt::format("{} is {}{}", state.throttles.name_of(throttle), format_number(value),
                      is_soft ? " (soft), so only backfill could start it" : ""),
          holders(state, state.availability.run_ends(), [&](const Availability::Hold& hold) {
            return contains(state.jobs[hold.job].identity->throttles, throttle.total, &Throttle::total);
          })};
}

/// What the free nodes lack, if the job does not fit them even with no plan or reservation in the way.
std::string_view shortage(const ClusterState& state, const ClusterJob& job, const NodeSet& wanted) {
  for (const GroupDemand& group : job.demand.groups) {
    std::int64_t tasks = 0;
    std::int64_t cores = 0;
    std::int32_t nodes = 0;
    group.eligible->nodes.for_each([&](NodeId node) {
      if (!state.availability.usable().contains(node) || !wanted.contains(node)) return;
      const std::int32_t here =
          state.search.tasks_in(state.availability.free_now(node), node, group, job.demand.is_exclusive);
      cores += state.availability.free_now(node).cores;
      tasks += here;
      nodes += here > 0 && (group.nodes == 0 || here >= group.tasks / group.nodes) ? 1 : 0;
    });
    if (cores < std::int64_t{group.tasks} * group.per_task.cores)
      return "too few cores were free on the nodes that it can use";
    if (tasks >= group.tasks && nodes >= group.nodes) continue;
    if (job.demand.is_exclusive) return "too few whole nodes were free";
    if (group.per_node.gpus > 0) return "cores were free, but too few nodes had the GPUs or memory for it";
    return job.demand.memory > 0 ? "cores were free, but not together with the memory that it needs"
                                 : "cores were free, but not enough of them on the same nodes";
  }
  return {};
}

}  // namespace

Obstacle ClusterState::obstacle_to(JobId id) {
  const ClusterJob& job = jobs[id];
  if (const Throttle* hard = limit_on(id, Level::hard)) return limit_obstacle(*this, *hard, false);

  NodeSet wanted(cluster.nodes.size());
  for (const GroupDemand& group : job.demand.groups) wanted |= group.eligible->nodes;
  NodeSet allowed(cluster.nodes.size(), cluster.islands.empty());
  for (const std::size_t island : job.identity->islands) allowed |= cluster.islands[island];
  wanted &= allowed;
  const auto is_on_wanted = [&](const Availability::Hold& hold) {
    return hold.job != id && hold.span.start < now() + job.estimate &&
           std::ranges::any_of(
               hold.placement, [&](const Share& share) { return share.tasks > 0 && wanted.contains(share.node); });
  };
  for (const auto& [license, count] : job.demand.licenses) {
    const auto node = static_cast<NodeId>(cluster.nodes.size() + license);
    if (availability.free_now(node).cores >= count) continue;
    return {"licenses", fmt::format("too few {} licences were free", cluster.licenses[license].name),
            holders(*this, availability.run_ends(),
                    [node](const auto& hold) { return contains(hold.placement, node, &Share::node); })};
  }
  if (const std::string_view lack = shortage(*this, job, wanted); !lack.empty()) {
    const bool some_are_down = !(NodeSet(wanted) -= availability.usable()).empty();
    return {"resources", fmt::format("{}{}", lack, some_are_down ? ", with some nodes down" : ""),
            holders(*this, availability.run_ends(), is_on_wanted)};
  }

  Placement trial;
  if (search.place(job, now(), now(), trial)) {
    ClusterJob placed = job;
    placed.placement = trial;
    placed.count_what_is_held();
    for (const Level level : {Level::hard, Level::soft}) {
      if (const Throttle* passed = throttles.passed_by(placed, Stage::running, level, now()))
        return limit_obstacle(*this, *passed, level == Level::soft);
    }
    return {};
  }
  if (const Reservation* reservation =
          closures.obstacle(job, {now(), now() + job.estimate}, NodeSet(wanted) &= availability.open())) {
    return {"reservation", fmt::format("nodes were free, but the reservation {} stood in its way", reservation->name)};
  }
  std::vector<Row> planned = holders(*this, availability.plan_ends(), is_on_wanted);
  if (planned.empty())
    return {"resources", "nodes were free, but not ones that it could use together",
            holders(*this, availability.run_ends(), is_on_wanted)};
  return {"reservation", "nodes were free, but it would have delayed a job that had a reservation", std::move(planned)};
}

}  // namespace gridwright
