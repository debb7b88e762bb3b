#include <gridwright/core/text.hpp>
#include <gridwright/place/attempt.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/exact/formulations.hpp>
#include <gridwright/place/workflow/methods.hpp>

namespace gridwright {
namespace {

using Obstacle = std::function<std::string_view(Method)>;

std::vector<Method> usable(const Obstacle& obstacle_to) {
  std::vector<Method> methods;
  for (std::size_t index = 1; index < method_names().size(); ++index) {
    if (obstacle_to(static_cast<Method>(index)).empty()) methods.push_back(static_cast<Method>(index));
  }
  return methods;
}

void check_method(Method method, const Obstacle& obstacle_to) {
  if (obstacle_to(method).empty()) return;
  std::vector<std::string_view> names;
  for (const Method other : usable(obstacle_to)) names.push_back(name_of(other));
  throw InputError("--method {} does not suit this problem: {}. Choose from {}", name_of(method), obstacle_to(method),
                   join(names, ", "));
}

}  // namespace

std::vector<std::string_view> method_names() {
  return {"auto", "mincut", "exact",  "merge", "min-min", "max-min", "sufferage",
          "heft", "cpop",   "cinder", "ffd",   "bfd",     "local",   "ga"};
}

std::string_view name_of(Method method) { return method_names().at(static_cast<std::size_t>(method)); }

bool is_search(Method method) { return method == Method::automatic || method == Method::ga || method == Method::local; }

SearchSettings search_settings_for(Method method, const PlaceSettings& settings) {
  SearchSettings search = settings.search;
  const bool is_unlimited = settings.time == forever && search.evaluations == 0;
  const bool is_open_ended = is_unlimited && search.stall == 0;
  const bool needs_limit = is_search(method) ? is_open_ended : method == Method::exact && is_unlimited;
  search.deadline = Deadline(needs_limit ? PlaceSettings::default_time : settings.time, settings.interrupted);
  if (is_open_ended) search.stall = PlaceSettings::default_stall;
  if (method == Method::local) search.form = SearchForm::restarts;
  return search;
}

std::vector<Method> methods_for(const PlacementProblem& problem) {
  const auto* allocation = std::get_if<AllocationProblem>(&problem);
  if (allocation == nullptr) return usable(workflow_obstacle);
  const ModuleGraph graph(*allocation);
  return usable([&](Method method) { return obstacle(graph, method); });
}

Outcome place(const PlacementProblem& problem, Method method, const PlaceSettings& settings, Executor& executor) {
  executor.share({});  // The ranks start their clocks together.
  Attempt attempt(method, settings, executor);
  if (!executor.is_leader() && !is_search(method)) return {};
  if (const auto* allocation = std::get_if<AllocationProblem>(&problem)) {
    const ModuleGraph graph(*allocation);
    check_method(method, [&](Method any) { return obstacle(graph, any); });
    place_allocation(*allocation, graph, attempt);
  } else {
    check_method(method, workflow_obstacle);
    place_workflow(std::get<Workflow>(problem), attempt);
  }
  return attempt.finish();
}

std::string programme_text(const PlacementProblem& problem, ProgrammeFormat format) {
  const auto write = format == ProgrammeFormat::lp ? to_lp : to_mps;
  if (const auto* allocation = std::get_if<AllocationProblem>(&problem)) {
    const ModuleGraph graph(*allocation);
    return write(programme_of(graph), graph.first_module);
  }
  const TaskGraph graph(std::get<Workflow>(problem));
  return write(programme_of(graph, heft(graph, {}).objective), in_order(graph.size()));
}

}  // namespace gridwright
