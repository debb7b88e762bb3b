#include <algorithm>
#include <array>

#include <gridwright/analysis/placement_audit.hpp>
#include <gridwright/study/placement/contest.hpp>
#include <gridwright/study/placement/deliveries.hpp>
#include <gridwright/study/placement/platform_processors.hpp>
#include <gridwright/study/placement/processor_record.hpp>

namespace gridwright {
namespace {

PlacementProblem read_problem(const PlaceRequest& request) {
  std::vector<std::string> notices;
  ProblemOptions options = request.problem;
  if (options.processors && is_platform_file(*options.processors)) {
    options.platform = platform_processors(*options.processors, request.recorded_speed, notices);
  } else if (request.recorded_speed) {
    throw InputError("--recorded-speed has no effect unless --processors names a scenario or a platform");
  }
  Input input(request.file);
  PlacementProblem problem = read_placement_problem(input, options, notices);
  request.on_notices(notices);
  return problem;
}

std::vector<std::string> inputs_of(const PlaceRequest& request) {
  std::vector<std::string> paths{request.file};
  for (const auto& path : {request.problem.traffic_file, request.problem.distance_file, request.problem.processors}) {
    if (path) paths.push_back(*path);
  }
  return paths;
}

Faults faults_of(const PlacementProblem& problem, const Placement& placement) {
  return std::visit([&](const auto& one) { return audit_placement(one, placement); }, problem);
}

[[noreturn]] void report_none_found(const PlacementProblem& problem, const Outcome& outcome) {
  const std::string miss = outcome.placement.assignment.empty()
                               ? ""
                               : " In the nearest miss, " + faults_of(problem, outcome.placement).front() + ".";
  throw std::runtime_error(fmt::format(
      "{} found no feasible placement{}, but one may exist.{} Allow more --time, or ask --method exact for a proof.",
      outcome.method, outcome.stopped ? " in the time" : "", miss));
}

/// Among several, a method that the problem is too big for is left out with a notice.
std::vector<Outcome> run_methods(const PlacementProblem& problem, const PlaceRequest& request, Executor& executor) {
  std::vector<Outcome> outcomes;
  for (const Method method : request.method ? std::vector{*request.method} : methods_for(problem)) {
    try {
      outcomes.push_back(place(problem, method, settings_for(request, method), executor));
    } catch (const ProgrammeTooLarge& refusal) {
      if (request.method) throw;
      request.on_notices(std::array{fmt::format("exact was left out: {}", refusal.what())});
    }
  }
  return outcomes;
}

}  // namespace

Datum place_on_processors(const PlaceRequest& request, Executor& executor) {
  const PlacementProblem problem = read_problem(request);
  std::optional<Deliveries> deliveries;
  if (executor.is_leader()) deliveries.emplace(request.outputs, inputs_of(request), &problem);
  request.on_start();
  const std::vector<Outcome> outcomes = run_methods(problem, request, executor);
  if (!deliveries) return {};

  Outcome best = outcomes.back();
  double bound = 0;
  Datum rows = Datum::list();
  for (const Outcome& outcome : outcomes) {
    if (outcome.is_feasible()) require_sound(outcome, faults_of(problem, outcome.placement));
    if (outcome.placement.objective < best.placement.objective) best = outcome;
    bound = std::max(bound, outcome.bound);
    rows.push_back(outcome_figures(outcome, request));
  }
  if (!best.is_feasible()) report_none_found(problem, best);
  best.bound = std::min(bound, best.placement.objective);

  Datum result = outcome_figures(best, request);
  result.set("audit", "passed").merge(placement_record(problem, best.placement));
  result.set("history", history_rows(best, request));
  if (!request.method) result.set("methods", rows);
  deliveries->deliver(result, best.placement.assignment);
  return result;
}

}  // namespace gridwright
