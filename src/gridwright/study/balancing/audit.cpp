#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <gridwright/core/text.hpp>
#include <gridwright/study/balancing/audit.hpp>

namespace gridwright::balancing {
namespace {

struct Trail {
  NodeId node = no_node;
  bool has_progress = false;
  Time since = Time::dawn();
  Time last_run_end = Time::dawn();
  Seconds used = 0;
  double done = 0;  ///< In seconds of run time, or in operations.
};

std::string_view fault_in(const Step& step, const Trail& trail, const Setup& setup) {
  using enum Step::Kind;
  if (step.start < trail.since || step.end < step.start) return "is in two places at once";
  if (trail.node != no_node && step.from != trail.node) return "turns up at a node that it was not sent to";
  const Seconds took = step.end - step.start;
  if (step.kind == run) {
    if (setup.nodes[step.node].weight == 0) return "runs on a node of weight 0";
    if (step.used > took + slack(took, step.end)) return "gets more than a core";
    if (!setup.shares_cores && step.used < took - slack(took, step.end)) return "holds a core without using it";
  }
  if (step.kind == preemptive && !setup.moves.is_preemptive) return "is moved after it has started";
  if (step.kind == unstarted && trail.has_progress) return "is moved without its state";
  const bool is_move = step.kind == unstarted || step.kind == preemptive;
  if (is_move && took + slack(took, step.end) < setup.moves.cost + setup.network.latency) return "moves too fast";
  return {};
}

std::vector<Trail> follow(const JobTable& workload, const Setup& setup, const Record& record, Faults& faults) {
  std::vector<Trail> trails(workload.size());
  for (const Step& step : record.steps.values()) {
    Trail& trail = trails[step.task];
    const std::string_view fault =
        step.start < workload.ready(step.task) ? "is in the cluster before it arrives" : fault_in(step, trail, setup);
    if (!fault.empty()) faults.push_back(fault_of(workload, step.task, fault));
    trail.node = step.node;
    trail.since = step.end;
    if (step.kind == Step::Kind::diverted) trail.has_progress = false;
    if (step.kind != Step::Kind::run) continue;
    trail.has_progress = true;
    trail.last_run_end = step.end;
    trail.used += step.used;
    trail.done += step.used * (is_known(workload.runtime[step.task]) ? 1 : setup.nodes[step.node].speed);
  }
  return trails;
}

void check_ends(const JobTable& workload, const JobTable& runs, const Setup& setup, const std::vector<Trail>& trails,
                Faults& faults) {
  const double fastest = std::ranges::max(setup.nodes, {}, &NodeSpec::speed).speed;
  Row job = 0;
  Seconds held = 0;
  for (Row row = 0; row < runs.size() && job < workload.size(); ++row) {
    held += known_or(runs.end[row] - runs.start[row], 0) - known_or(runs.suspended[row], 0);
    if (runs.state[row] == JobState::requeued) continue;
    const Trail& trail = trails[job];
    const auto fault = [&](std::string_view what) { faults.push_back(fault_of(runs, row, what)); };
    const Seconds rounding = slack(held, known_or(runs.end[row], Time()));
    if (std::abs(std::exchange(held, 0) - trail.used) > rounding) fault("has other core time than its nodes gave it");
    const double needed = known_or(workload.runtime[job], workload.work[job]);
    const double margin = rounding * (is_known(workload.runtime[job]) ? 1 : fastest);
    ++job;
    if (runs.state[row] != JobState::completed) continue;
    const bool may_do_more = (row > 0 && runs.state[row - 1] == JobState::requeued) || !setup.traffic.teams.empty();
    if (trail.done < needed - margin) fault("is completed with work left");
    if (trail.done > needed + margin && !may_do_more) fault("does some of its work twice");
    if (trail.node == no_node || runs.hosts[row] != setup.nodes[trail.node].name)
      fault("ends at another node than its last");
    if (setup.service ? runs.end[row] < trail.last_run_end : runs.end[row] != trail.last_run_end)
      fault("does not end with its last run");
  }
}

void check_nodes(const JobTable& workload, const Setup& setup, const Record& record, Faults& faults) {
  std::vector<std::vector<std::tuple<double, bool, const Step*>>> changes(setup.nodes.size());
  for (const Step& step : record.steps.values()) {
    if (step.kind != Step::Kind::run || step.end == step.start) continue;
    changes[step.node].insert(changes[step.node].end(),
                              {{step.start.seconds(), true, &step}, {step.end.seconds(), false, &step}});
  }
  for (NodeId node = 0; node < changes.size(); ++node) {
    std::ranges::sort(changes[node]);
    const std::int32_t cores = setup.nodes[node].cores;
    std::int32_t running = 0;
    Seconds unclaimed = 0;
    double before = 0;
    for (const auto& [time, is_start, step] : changes[node]) {
      unclaimed = running == 0 ? 0 : unclaimed + std::min(running, cores) * (time - before);
      before = time;
      running += is_start ? 1 : -1;
      if (!is_start) unclaimed -= step->used - slack(step->used, step->end);
      if (unclaimed < 0 || (running > cores && !setup.shares_cores))
        faults.push_back(fault_of(workload, step->task, "overdraws the node " + quote(setup.nodes[node].name)));
    }
  }
}

}  // namespace

Faults audit_steps(const JobTable& workload, const JobTable& runs, const Setup& setup, const Record& record) {
  Faults faults;
  check_ends(workload, runs, setup, follow(workload, setup, record, faults), faults);
  check_nodes(workload, setup, record, faults);
  return faults;
}

}  // namespace gridwright::balancing
