#include <algorithm>
#include <limits>
#include <map>

#include <gridwright/model/platform/shortest_paths.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_hops_remembered = 32'000'000;

bool is_cut(const Platform::Way* hop, const LinkFilter& is_down) {
  return hop == nullptr || (is_down && std::ranges::any_of(hop->links, is_down));
}

}  // namespace

ShortestPaths::ShortestPaths(const Platform::Area& area) : ties_(area.ties), members_(area.members) {
  std::vector<std::uint32_t> degrees(area.members);
  for (const Platform::Way& hop : area.hops) {
    members_[hop.from_member].out = &hop;
    members_[hop.to_member].in = &hop;
    ++degrees[hop.from_member];
    ++degrees[hop.to_member];
  }
  for (std::uint32_t id = 0; id < area.members; ++id) {
    Member& member = members_[id];
    member.is_leaf = degrees[id] == 2 && member.out != nullptr && member.in != nullptr &&
                     member.out->to_member == member.in->from_member && degrees[member.out->to_member] > 2;
  }
  // SimGrid's Dijkstra numbers members as routes mention them, and its Floyd as they are declared.
  for (const Platform::Way& hop : area.hops) {
    if (ties_ != Platform::Ties::dijkstra) break;
    add_to_core(hop.from_member);
    add_to_core(hop.to_member);
  }
  for (std::uint32_t id = 0; id < area.members; ++id) add_to_core(id);
  for (const Platform::Way& hop : area.hops) {
    if (members_[hop.from_member].is_leaf || members_[hop.to_member].is_leaf) continue;
    hops_from_[tail(&hop)].push_back(
        {&hop, members_[hop.to_member].place, static_cast<std::uint32_t>(hop.links.size())});
  }
}

void ShortestPaths::add_to_core(std::uint32_t member) {
  if (members_[member].is_leaf || members_[member].place != unplaced) return;
  members_[member].place = hops_from_.size();
  hops_from_.emplace_back();
}

std::vector<const Platform::Way*> ShortestPaths::find(std::uint32_t from, std::uint32_t to, const LinkFilter& is_down) {
  const Member& first = members_[from];
  const Member& last = members_[to];
  if ((first.is_leaf && is_cut(first.out, is_down)) || (last.is_leaf && is_cut(last.in, is_down))) return {};
  const std::uint32_t source = first.is_leaf ? members_[first.out->to_member].place : first.place;
  if (trees_.size() * hops_from_.size() > most_hops_remembered) trees_.clear();
  Tree detour;
  Tree& tree = is_down ? detour : trees_[source];
  if (tree.empty()) tree = grow(source, is_down);

  std::vector<Hop> path;
  if (last.is_leaf) path.push_back(last.in);
  for (std::uint32_t at = last.is_leaf ? tail(last.in) : last.place; at != source; at = tail(tree[at])) {
    if (tree[at] == nullptr) return {};
    path.push_back(tree[at]);
  }
  if (first.is_leaf) path.push_back(first.out);
  std::ranges::reverse(path);
  return path;
}

ShortestPaths::Tree ShortestPaths::grow(std::uint32_t source, const LinkFilter& is_down) const {
  Tree tree(hops_from_.size());
  std::vector<std::size_t> lengths(tree.size(), std::numeric_limits<std::size_t>::max());
  std::vector<std::uint32_t> parents(tree.size());
  // Few lengths are in the frontier at a time, so lists of them beat a heap of members.
  std::map<std::size_t, std::vector<std::uint32_t>> frontier{{0, {source}}};
  lengths[source] = 0;
  while (!frontier.empty()) {
    const auto nearest = frontier.extract(frontier.begin());
    const std::size_t length = nearest.key();
    for (const std::uint32_t at : nearest.mapped()) {
      if (length > lengths[at]) continue;
      for (const auto& [hop, next, links] : hops_from_[at]) {
        const std::size_t further = length + links;
        if (further > lengths[next] || (is_down && is_cut(hop, is_down))) continue;
        if (further == lengths[next] && !is_preferred(parents, lengths, at, parents[next])) continue;
        if (further < lengths[next]) frontier[lengths[next] = further].push_back(next);
        tree[next] = hop;
        parents[next] = at;
      }
    }
  }
  return tree;
}

/// Dijkstra's algorithm keeps the way through the member that it settles first. Floyd's admits members as stops in
/// order, so it settles on the path whose highest stop of its own is lower.
bool ShortestPaths::is_preferred(const std::vector<std::uint32_t>& parents, const std::vector<std::size_t>& lengths,
                                 std::uint32_t a, std::uint32_t b) const {
  if (ties_ == Platform::Ties::dijkstra) return std::pair(lengths[a], a) < std::pair(lengths[b], b);
  std::int64_t highest_of_a = -1;
  std::int64_t highest_of_b = -1;
  while (a != b) {
    if (lengths[a] >= lengths[b]) {
      highest_of_a = std::max<std::int64_t>(highest_of_a, a);
      a = parents[a];
    } else {
      highest_of_b = std::max<std::int64_t>(highest_of_b, b);
      b = parents[b];
    }
  }
  return highest_of_a < highest_of_b;
}

}  // namespace gridwright
