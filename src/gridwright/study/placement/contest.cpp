#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/placement/contest.hpp>

namespace gridwright {
namespace {

bool is_timed(const PlaceRequest& request) {
  return request.settings.search.evaluations == 0 || request.settings.time != forever;
}

}  // namespace

PlaceSettings settings_for(const PlaceRequest& request, Method method) {
  PlaceSettings settings = request.settings;
  if (request.on_progress) {
    settings.search.on_progress = [&request, method](const Milestone& now) { request.on_progress(method, now); };
  }
  return settings;
}

std::vector<Method> chosen_methods(const PlaceRequest& request, std::span<const Method> usable,
                                   std::string_view problem) {
  if (!request.method) return {usable.begin(), usable.end()};
  if (request.method == Method::automatic || contains(usable, *request.method)) return {*request.method};
  std::vector<std::string_view> names;
  for (const Method method : usable) names.push_back(name_of(method));
  throw InputError("--method {} does not suit {}. Choose from {}", name_of(*request.method), problem,
                   join(names, ", "));
}

void require_sound(const Outcome& outcome, Faults faults) {
  if (outcome.bound > outcome.placement.objective) faults.emplace_back("the bound exceeds the objective");
  if (faults.empty()) return;
  throw std::runtime_error(fmt::format("the audit found a fault in the answer of {}, which is a bug in Gridwright: {}",
                                       outcome.method, faults.front()));
}

Datum outcome_figures(const Outcome& outcome, const PlaceRequest& request) {
  const double objective = outcome.placement.objective;
  const double gap = outcome.bound >= objective ? 0 : 1 - outcome.bound / objective;
  Datum figures;
  figures.set("method", outcome.method)
      .set("objective", objective)
      .set("bound", outcome.bound)
      .set("gap", outcome.is_feasible() ? Datum(gap) : Datum())
      .set("optimal", outcome.is_optimal())
      .set("evaluations", outcome.evaluations)
      .set("stopped", outcome.stopped ? name_of(*outcome.stopped) : "finished");
  if (is_timed(request)) figures.set("seconds", outcome.elapsed);
  return figures;
}

Datum history_rows(const Outcome& outcome, const PlaceRequest& request) {
  Datum rows = Datum::list();
  for (const Milestone& step : outcome.history) {
    Datum row;
    row.set("evaluations", step.evaluations).set("objective", step.score.cost);
    if (step.score.violation > 0) row.set("rejected", step.score.violation);
    rows.push_back(is_timed(request) ? row.set("seconds", step.elapsed) : row);
  }
  return rows;
}

}  // namespace gridwright
