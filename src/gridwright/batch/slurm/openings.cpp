#include <algorithm>
#include <bit>
#include <utility>

#include <gridwright/batch/slurm/openings.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright::slurm {
namespace {

using Opening = Openings::Opening;

constexpr auto is_earlier = [](const Opening& a, const Opening& b) {
  return a.time < b.time || (a.time == b.time && a.patch.word < b.patch.word);
};

}  // namespace

/// Planners ask about the same few times over and over.
std::size_t Openings::count_until(Time time) const {
  std::size_t& known = recent_counts[(std::bit_cast<std::uint64_t>(time) * 0x9e3779b97f4a7c15) >> 58];
  const auto is_open = [time](const Opening& opening) { return opening.time <= time; };
  const bool still_holds =
      known > 0 && known < by_time.size() && is_open(by_time[known - 1]) && !is_open(by_time[known]);
  return still_holds ? known : known = count_before(by_time.data(), by_time.size(), is_open);
}

Time Openings::time_with(std::size_t wanted, const Words& offered, Time latest) const {
  const std::size_t end = count_until(latest);
  std::size_t low = 0;  // The last union known to have too few.
  std::size_t found = 0;
  // The answer is mostly just before `latest`, so the search begins there.
  for (std::size_t high = end / stride, next = high; low < high; next = (low + high + 1) / 2) {
    const std::uint64_t* const opened = &unions[next * offered.size()];
    std::size_t common = 0;
    for (std::size_t word = 0; word < offered.size(); ++word) common += std::popcount(offered[word] & opened[word]);
    if (common >= wanted) {
      high = next - 1;
    } else {
      low = next;
      found = common;
    }
  }
  for (std::size_t i = low * stride; i < end; ++i) {
    const Patch patch = by_time[i].patch;
    if ((found += std::popcount(offered[patch.word] & patch.nodes)) >= wanted) return by_time[i].time;
  }
  return Time::never();
}

Time Openings::gather(const Words& offered, Time earliest, Time latest, Words& opened) const {
  std::size_t end = count_until(latest);
  const std::uint64_t* const first_ones = &unions[end / stride * offered.size()];
  opened.assign(first_ones, first_ones + offered.size());
  for (std::size_t i = end - end % stride; i < end; ++i) opened[by_time[i].patch.word] |= by_time[i].patch.nodes;
  for (std::size_t word = 0, words = offered.size(); word < words; ++word) opened[word] &= offered[word];
  while (end-- > 0 && by_time[end].time > earliest) {
    if ((offered[by_time[end].patch.word] & by_time[end].patch.nodes) != 0) return by_time[end].time;
  }
  return earliest;
}

void Openings::add_up() {
  const std::size_t words = nodes.words().size();
  stride = 8 + words / 4;
  unions.resize((by_time.size() / stride + 2) * words);
  std::size_t so_far = 0;
  std::uint64_t* next = unions.data();
  for (std::size_t first = 0; first < by_time.size(); first += stride) {
    next = std::copy_n(next, words, next + words) - words;
    for (Opening& opening : std::span(by_time).subspan(first, std::min(stride, by_time.size() - first))) {
      next[opening.patch.word] |= opening.patch.nodes;
      opening.nodes_so_far = so_far += opening.patch.count();
    }
  }
}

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
      const Time time = opening_of(node, openings);
      if (fresh_.empty() || fresh_.back().time != time || fresh_.back().patch.word != word)
        fresh_.push_back({time, {word, 0}});
      fresh_.back().patch.nodes |= rest & -rest;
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
  std::vector<Opening>& all = openings.by_time;
  std::size_t kept = 0;
  for (const Opening& opening : all) {
    const std::uint64_t nodes = opening.patch.nodes & ~changed_[opening.patch.word];
    (all[kept] = opening).patch.nodes = nodes;
    kept += nodes != 0 ? 1 : 0;
  }
  all.resize(kept);

  merged_.clear();
  auto old = all.begin();
  for (const Opening& fresh : fresh_) {
    const auto later = std::upper_bound(old, all.end(), fresh, is_earlier);
    merged_.insert(merged_.end(), std::exchange(old, later), later);
    if (merged_.empty() || is_earlier(merged_.back(), fresh)) merged_.push_back(fresh);
    merged_.back().patch.nodes |= fresh.patch.nodes;
  }
  merged_.insert(merged_.end(), old, all.end());
  all.swap(merged_);
  openings.add_up();
  openings.revision = revision_;
}

}  // namespace gridwright::slurm
