#include <gridwright/batch/cluster/shapes.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright {

Shapes::Shapes(const ClusterState& state)
    : state_(state),
      names_matter_(!state.cluster.reservations.empty() || !state.cluster.island_access.rules.empty() ||
                    contains(state.cluster.nodes, NodeAccess::one_user, &Node::access)) {}

ShapeId Shapes::look_up(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  const Demand& demand = job.demand;
  known_.resize(state_.jobs.all().size());
  known_[id] = {job.arrival, shapeless};
  if (demand.groups.size() > 1) return shapeless;

  const GroupDemand& group = demand.groups.front();
  const Resources& task = group.per_task;
  const Resources& node = group.per_node;
  const auto numbers = [](auto... each) { return std::array{static_cast<std::int32_t>(each)...}; };
  const std::array asked = numbers(group.tasks, group.nodes, task.cores, task.gpus, task.memory, task.disk, node.cores,
                                   node.gpus, node.memory, node.disk, group.most_per_node, demand.is_exclusive,
                                   demand.reservation, names_matter_ ? job.identity->index : 0);
  return known_[id].shape = ids_.try_emplace({group.eligible, asked, demand.licenses}, ids_.size() + 1).first->second;
}

}  // namespace gridwright
