#include <gridwright/grid/workflow/workflow_run.hpp>

namespace gridwright {

TaskFlow::TaskFlow(std::vector<Traffic> all_edges, std::vector<std::int32_t> order)
    : edges(std::move(all_edges)),
      topological(std::move(order)),
      edges_in(topological.size()),
      edges_out(topological.size()) {
  for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
    edges_out[edges[edge].from].push_back(edge);
    edges_in[edges[edge].to].push_back(edge);
  }
}

WorkflowRun::WorkflowRun(Grid& grid, Network* network, const TaskFlow& flow)
    : grid_(grid),
      flow_(flow),
      courier_(grid.engine(), network, Callback::to<&WorkflowRun::delivered>(this)),
      tasks_(flow.edges_in.size()) {
  for (Row task = 0; task < tasks_.size(); ++task) {
    tasks_[task].parents_left = flow.edges_in[task].size() + 1;
    tasks_[task].steps_left = flow.edges_in[task].size() + 2;
  }
  grid.ledger().on_end([this](Row task) { task_ended(task); });
}

void WorkflowRun::assign(Row task, SiteId site) {
  tasks_[task].site = site;
  for (const std::uint32_t edge : flow_.edges_in[task]) {
    if (grid_.ledger().state(flow_.edges[edge].from) == JobState::completed) carry(edge);
  }
}

void WorkflowRun::task_ended(Row task) {
  const bool has_completed = grid_.ledger().state(task) == JobState::completed;
  for (const std::uint32_t edge : flow_.edges_out[task]) {
    const Row child = flow_.edges[edge].to;
    if (!has_completed) {
      // By an event, or a long chain would overflow the stack.
      grid_.engine().schedule(grid_.engine().now(), Phase::normal, Callback::to<&WorkflowRun::give_up>(this), child);
      continue;
    }
    if (tasks_[child].site != no_site) carry(edge);
    parent_done(child);
  }
  over(task);
}

void WorkflowRun::give_up(std::uint64_t task) {
  if (grid_.ledger().is_over(task)) return;
  grid_.ledger().refused(task, grid_.engine().now(), JobState::held, "dependency_never_met");
}

void WorkflowRun::parent_done(Row task) {
  if (--tasks_[task].parents_left > 0) return;
  grid_.ledger().set_eligible(task, grid_.engine().now());
  ready(task);
  step_done(task);
}

void WorkflowRun::carry(std::uint32_t edge) {
  const auto [parent, child, bytes] = flow_.edges[edge];
  const Endpoint from = grid_.sites()[tasks_[parent].site].endpoint;
  const Endpoint to = grid_.sites()[tasks_[child].site].endpoint;
  if (from == to) return step_done(child);
  ++tasks_[child].transfers;
  carried_.push_back(edge);
  courier_.send(from, to, bytes);
}

void WorkflowRun::delivered(std::uint64_t transfer) {
  const Row task = flow_.edges[carried_[transfer]].to;
  --tasks_[task].transfers;
  step_done(task);
}

void WorkflowRun::step_done(Row task) {
  if (--tasks_[task].steps_left > 0) return;
  const GridSite& site = grid_.sites()[tasks_[task].site];
  grid_.send(task, {tasks_[task].site, site.endpoint, site.price_at(grid_.engine().now())});
}

Obstacle WorkflowRun::obstacle(Row task) const {
  if (tasks_[task].parents_left > 0) {
    Obstacle found{"dependency", "tasks that it depends on had not ended"};
    for (const std::uint32_t edge : flow_.edges_in[task]) {
      if (!grid_.ledger().is_over(flow_.edges[edge].from)) found.jobs.push_back(flow_.edges[edge].from);
    }
    return found;
  }
  if (tasks_[task].transfers == 0) return {"cores", "it was not its turn for a core"};
  return {"transfer", "its inputs were on their way to " + grid_.sites()[tasks_[task].site].name};
}

}  // namespace gridwright
