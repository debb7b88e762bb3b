#include <algorithm>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/machine.hpp>

namespace gridwright {
namespace {

using Group = std::span<std::int32_t>;

/// The sum of the distances from one processor to the others, from a sample if they are many.
double remoteness(std::int32_t from, std::span<const std::int32_t> others, const Matrix& distance) {
  double sum = 0;
  for (std::size_t at = 0; at < others.size(); at += (others.size() / 256) | 1) sum += distance[from][others[at]];
  return sum;
}

std::int32_t centre_of(std::span<const std::int32_t> group, const Matrix& distance) {
  std::pair<double, std::int32_t> best{impossible, group.front()};
  for (const std::int32_t p : group) best = std::min(best, {remoteness(p, group, distance), p});
  return best.second;
}

/// Puts processors in Prim's order, which keeps every cluster together. Returns how far each is from those before it.
std::vector<double> chain(Group group, const Matrix& distance) {
  std::vector<double> gaps(group.size(), impossible);
  gaps.front() = 0;
  for (std::size_t next = 1; next < group.size(); ++next) {
    const std::span<const double> from_last = distance[group[next - 1]];
    std::size_t closest = next;
    for (std::size_t at = next; at < group.size(); ++at) {
      gaps[at] = std::min(gaps[at], from_last[group[at]]);
      if (gaps[at] < gaps[closest]) closest = at;
    }
    std::swap(group[next], group[closest]);
    std::swap(gaps[next], gaps[closest]);
  }
  return gaps;
}

/// Orders a mesh along an axis: by which of the centre and one of its neighbours a processor is nearer to. Takes the
/// axis that gives the most compact halves.
void order_along_axis(Group group, std::int32_t centre, const Matrix& distance) {
  constexpr std::size_t most_neighbours = 7;
  std::vector<std::int32_t> neighbours(std::min(group.size(), most_neighbours));
  const auto from_centre = [&](std::int32_t p) { return std::pair(distance[centre][p], p); };
  std::ranges::partial_sort_copy(group, neighbours, {}, from_centre, from_centre);
  double least = impossible;
  for (const std::int32_t neighbour : neighbours) {
    std::vector<std::int32_t> order(group.begin(), group.end());
    std::ranges::sort(order, {},
                      [&](std::int32_t p) { return std::pair(distance[centre][p] - distance[neighbour][p], p); });
    double spread = 0;
    for (const Group half : {Group(order).first(order.size() / 2), Group(order).subspan(order.size() / 2)}) {
      for (std::size_t at = 0; at < half.size(); at += (half.size() / 64) | 1)
        spread += remoteness(half[at], half, distance);
    }
    if (spread >= least) continue;
    least = spread;
    std::ranges::copy(order, group.begin());
  }
}

}  // namespace

Machine::Machine(const ModuleGraph& graph) : distance(graph.finite_distance), capacity(graph.processors, 1) {
  for (std::size_t p = 0; p < graph.processors && !graph.capacity.empty(); ++p) {
    const double whole_load = graph.mean_need[0] * static_cast<double>(graph.node_of.size());
    capacity[p] = std::min(graph.capacity[0][p], with_rounding(whole_load));
  }
  std::vector<std::int32_t> order = in_order(graph.processors);
  const std::vector<double> gaps = chain(order, distance);
  for (const double gap : gaps) nearest = gap > 0 ? std::min(nearest, gap) : nearest;
  if (nearest == impossible) nearest = 1;

  std::vector<Group> groups{order};
  while (domains.size() < groups.size()) {
    const Group group = groups[domains.size()];
    Domain& domain = domains.emplace_back(Domain{centre_of(group, distance)});
    for (const std::int32_t p : group) domain.capacity += capacity[p];
    if (group.size() == 1) continue;

    // A hierarchy splits at the widest gap that is nearest the middle; a mesh has no such gap.
    const std::span<const double> own = std::span(gaps).subspan(group.data() - order.data(), group.size());
    const auto merit = [&](std::size_t at) { return std::pair(own[at], std::min(at, group.size() - at)); };
    std::size_t middle = 1;
    for (std::size_t at = 2; at < group.size(); ++at) middle = merit(at) > merit(middle) ? at : middle;
    if (own[middle] == std::ranges::min(own.subspan(1))) order_along_axis(group, domain.centre, distance);
    domain.first_half = groups.size();
    groups.push_back(group.first(middle));
    groups.push_back(group.subspan(middle));
  }
}

}  // namespace gridwright
