#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {
namespace {

/// Walks back from a task that still waits, until the walk meets itself.
std::string describe_cycle(const Workflow& workflow, const std::vector<std::size_t>& waiting) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::int32_t> parent(waiting.size());
  std::int32_t task = 0;
  for (const Traffic& edge : workflow.edges) {
    if (waiting[edge.from] > 0) parent[task = edge.to] = edge.from;
  }
  for (std::size_t step = 0; step < waiting.size(); ++step) task = parent[task];
  std::vector<std::string> cycle{workflow.tasks.mention(task)};
  for (std::int32_t at = parent[task]; at != task; at = parent[at]) cycle.push_back(workflow.tasks.mention(at));
  cycle.push_back(cycle.front());
  std::ranges::reverse(cycle);
  if (cycle.size() > most_shown) {
    cycle.resize(most_shown);
    cycle.back() = "...";
  }
  return join(cycle, " -> ");
}

}  // namespace

void check_placement_size(std::size_t items, std::size_t processors, bool needs_table, const Place& place) {
  if (items == 0) throw InputError(place, "there is nothing to place");
  if (processors == 0) throw InputError(place, "there are no processors");
  if (processors > most_processors) {
    throw InputError(place, "there are {}; the most is {}", format_count(processors, "processor"),
                     format_number(most_processors));
  }
  if (items > most_table_cells / (needs_table ? processors : 1)) {
    throw InputError(place, "{} on {} need a table of more than {} costs, which is the most",
                     format_count(items, "module"), format_count(processors, "processor"),
                     format_number(most_table_cells));
  }
}

std::string Roster::label(std::size_t index) const { return names.empty() ? std::to_string(index) : names[index]; }

std::string Roster::mention(std::size_t index) const { return names.empty() ? label(index) : quote(names[index]); }

std::vector<std::int32_t> topological_order(const Workflow& workflow, const Place& place) {
  const std::size_t count = workflow.tasks.count;
  std::vector<std::vector<std::int32_t>> children(count);
  std::vector<std::size_t> waiting(count);
  for (const Traffic& edge : workflow.edges) {
    children[edge.from].push_back(edge.to);
    ++waiting[edge.to];
  }
  std::vector<std::int32_t> order;
  for (std::size_t task = 0; task < count; ++task) {
    if (waiting[task] == 0) order.push_back(static_cast<std::int32_t>(task));
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::int32_t child : children[order[next]]) {
      if (--waiting[child] == 0) order.push_back(child);
    }
  }
  if (order.size() < count) throw InputError(place, "these tasks form a cycle: {}", describe_cycle(workflow, waiting));
  return order;
}

const Roster& processors_of(const PlacementProblem& problem) {
  const auto* allocation = std::get_if<AllocationProblem>(&problem);
  return allocation != nullptr ? allocation->processors : std::get<Workflow>(problem).processors.roster;
}

}  // namespace gridwright
