#include <algorithm>
#include <bit>
#include <utility>

#include <gridwright/batch/slurm/openings.hpp>

namespace gridwright::slurm {
namespace {

using Opening = Openings::Opening;

constexpr auto is_earlier = [](const Opening& a, const Opening& b) {
  return a.time < b.time || (a.time == b.time && a.patch.word < b.patch.word);
};

void append(std::vector<Opening>& list, const Opening& opening) {
  if (!list.empty() && list.back().time == opening.time && list.back().patch.word == opening.patch.word) {
    list.back().patch.nodes |= opening.patch.nodes;
  } else if (opening.patch.nodes != 0) {
    list.push_back(opening);
  }
}

}  // namespace

Releases::Releases(const ClusterState& state)
    : state_(state),
      runs_(state.cluster.nodes.size()),
      node_changed_at_(runs_.size(), revision_),
      word_changed_at_(NodeSet(runs_.size()).words().size(), revision_) {}

void Releases::note_change(NodeId node) {
  node_changed_at_[node] = word_changed_at_[node / NodeSet::word_bits] = revision_;
}

void Releases::add_run(HoldId id) {
  const Availability::Hold& hold = state_.availability[id];
  ++revision_;
  for (const Share& share : hold.placement) {
    if (share.tasks == 0) continue;
    std::vector<Run>& runs = runs_[share.node];
    runs.insert(std::ranges::upper_bound(runs, hold.span.end, std::greater(), &Run::end),
                {hold.span.end, share.held, id});
    note_change(share.node);
  }
}

void Releases::stopped(const ClusterJob& job) {
  ++revision_;
  for (const Share& share : job.placement) {
    if (share.tasks == 0) continue;
    std::erase_if(runs_[share.node], [&](const Run& run) { return run.hold == job.hold; });
    note_change(share.node);
  }
}

Need Releases::need_of(const ClusterJob& job) {
  const GroupDemand& group = job.demand.groups.front();
  const std::int32_t most_per_node = std::max(group.eligible->most_cores / group.per_task.cores, 1);
  const std::int32_t nodes = group.nodes > 0 ? group.nodes : (group.tasks - 1) / most_per_node + 1;
  Need need{openings_for(group, group.held((group.tasks - 1) / nodes + 1), job.demand.is_exclusive),
            static_cast<std::size_t>(nodes)};
  if (need.openings->count >= need.nodes) return need;

  // Too few nodes are large enough for an even share, so it gets as many whole ones as it could need.
  need = {openings_for(group, group.held(1), true), 0};
  std::vector<std::int32_t> sizes;
  need.openings->nodes.for_each([&](NodeId node) {
    sizes.push_back(state_.search.tasks_in(state_.availability.size(node), node, group, false));
  });
  std::ranges::sort(sizes);
  for (std::int64_t tasks = 0; need.nodes < sizes.size() && tasks < group.tasks;) tasks += sizes[need.nodes++];
  need.nodes = std::max<std::size_t>(need.nodes, 1);
  return need;
}

std::shared_ptr<Openings> Releases::openings_for(const GroupDemand& group, const Resources& room,
                                                 bool needs_idle_node) {
  constexpr std::size_t most_spare = 256;
  if (openings_.size() > openings_kept_ + most_spare) {
    std::erase_if(openings_, [](const auto& entry) { return entry.second.use_count() == 1; });
    openings_kept_ = openings_.size();
  }
  std::shared_ptr<Openings>& openings =
      openings_[{group.eligible, {room.cores, room.gpus, room.memory, room.disk, needs_idle_node ? 1 : 0}}];
  if (openings) return openings;
  openings = std::make_shared<Openings>(Openings{room, needs_idle_node, NodeSet(runs_.size())});
  group.eligible->nodes.for_each(
      [&](NodeId node) { openings->nodes.set(node, room.fits_in(state_.availability.size(node))); });
  openings->count = openings->nodes.count();
  return openings;
}

Time Releases::opening_of(NodeId node, const Openings& openings) const {
  Resources free = state_.availability.size(node);
  for (const Run& run : runs_[node]) {
    if (openings.needs_idle_node || !openings.room.fits_in(free -= run.held)) return run.end;
  }
  return Time::dawn();
}

void Releases::find_changes(const Openings& openings) {
  changed_.assign(word_changed_at_.size(), 0);
  fresh_.clear();
  for (std::uint32_t word = 0; word < changed_.size(); ++word) {
    if (word_changed_at_[word] <= openings.revision) continue;
    for (std::uint64_t rest = openings.nodes.words()[word]; rest != 0; rest &= rest - 1) {
      const auto node = static_cast<NodeId>(word * NodeSet::word_bits + std::countr_zero(rest));
      if (node_changed_at_[node] <= openings.revision) continue;
      changed_[word] |= rest & -rest;
      append(fresh_, {opening_of(node, openings), {word, rest & -rest}});
    }
  }
  std::ranges::sort(fresh_, is_earlier);
}

void Releases::refresh(Openings& openings) {
  if (std::exchange(ends_have_moved_, false)) {
    for (std::vector<Run>& runs : runs_) runs.clear();
    for (const Availability::End& end : state_.availability.run_ends()) add_run(end.hold);
  }
  if (openings.revision == revision_) return;
  find_changes(openings);
  merged_.clear();
  auto fresh = fresh_.begin();
  for (Opening opening : openings.by_time) {
    for (; fresh != fresh_.end() && is_earlier(*fresh, opening); ++fresh) append(merged_, *fresh);
    opening.patch.nodes &= ~changed_[opening.patch.word];
    append(merged_, opening);
  }
  for (; fresh != fresh_.end(); ++fresh) append(merged_, *fresh);
  std::size_t nodes = 0;
  for (Opening& opening : merged_) opening.nodes_so_far = nodes += opening.patch.count();
  openings.by_time.swap(merged_);
  openings.revision = revision_;
}

}  // namespace gridwright::slurm
