#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/place/attempt.hpp>

namespace gridwright {

Attempt::Attempt(Method method, const PlaceSettings& settings, Executor& executor)
    : method_(method), settings_(settings), executor_(executor), search_(search_settings_for(method, settings)) {
  name(name_of(method == Method::automatic ? Method::ga : method));
}

void Attempt::offer(Placement placement, double violation) {
  if (violation > 0) placement.objective = impossible;
  if (std::pair(violation, placement.objective) >= std::pair(violation_, outcome_.placement.objective)) return;
  violation_ = violation;
  outcome_.placement = std::move(placement);
  const double objective = outcome_.placement.objective;
  if (objective >= (outcome_.history.empty() ? impossible : outcome_.history.back().score.cost)) return;
  outcome_.history.push_back({outcome_.evaluations, deadline().elapsed(), {0, objective}});
  if (search_.on_progress) search_.on_progress(outcome_.history.back());
}

void Attempt::raise_bound(double bound) { outcome_.bound = std::max(outcome_.bound, bound); }

/// Bounds are lowered a little against rounding errors.
double Attempt::good_enough() const { return outcome_.bound * (1 + 3e-10); }

std::optional<Genome> Attempt::search(const SearchProblem& problem, std::vector<Genome> starts,
                                      std::size_t population) {
  if (method_ == Method::exact) {
    constexpr std::size_t evaluations = 16;
    SerialExecutor alone;
    const SearchSettings brief{.seed = search_.seed, .deadline = deadline().share(0.1), .evaluations = evaluations};
    return evolve(problem, brief, alone).best.genes;
  }
  const bool is_settled =
      outcome_.placement.objective <= good_enough() || (outcome_.is_feasible() && deadline().passed());
  const Bytes leaders = executor_.share(pack(is_settled, good_enough()));
  Unpacker message(leaders);
  if (message.take<bool>()) return std::nullopt;
  search_.bound = message.take<double>();
  search_.starts = std::move(starts);
  if (search_.population == 0) search_.population = population;
  SearchResult result = evolve(problem, search_, executor_);
  outcome_.evaluations = result.evaluations;
  outcome_.stopped = result.stopped;
  for (const Milestone& step : result.history) {
    const bool is_better = outcome_.history.empty() || step.score.cost < outcome_.history.back().score.cost;
    if (step.score.violation == 0 && is_better) outcome_.history.push_back(step);
  }
  return std::move(result.best.genes);
}

double Attempt::cost_unit() const {
  const double size = outcome_.is_feasible() ? outcome_.placement.objective : outcome_.bound;
  return size == 0 || (size >= 10 && size <= 1e6) ? 1 : std::ldexp(1, std::ilogb(size) - 13);
}

bool Attempt::solve(const Programme& programme, double unit,
                    const std::function<void(const std::vector<double>&)>& take,
                    const std::function<double(double)>& safe) {
  constexpr double tolerance = 1e-6;  // The solver's, as a share.
  // The cutoff lets the start through, so a complete search always has a solution of its own to show.
  const SolverLimits limits{outcome_.placement.objective / unit * (1 + 100 * tolerance) + 1e-3, search_.evaluations};
  const SolverReport last = solve_programme(programme, limits, deadline(), [&](const SolverReport& report) {
    outcome_.evaluations = report.nodes;
    if (!report.values.empty()) take(report.values);
  });
  raise_bound(safe(std::min(last.bound * unit, outcome_.placement.objective) * (1 - tolerance)));
  if (!last.is_complete) {
    outcome_.stopped = deadline().passed() ? StopReason::time : StopReason::evaluations;
  } else if (!last.values.empty()) {
    const double least =
        unit * std::inner_product(last.values.begin(), last.values.end(), programme.costs.begin(), 0.0);
    raise_bound(safe(std::min(least, outcome_.placement.objective) * (1 - tolerance)));
    if (outcome_.placement.objective <= least * (1 + tolerance) + unit * tolerance) prove_optimal();
  }
  return last.is_complete && last.values.empty() && !outcome_.is_feasible();
}

Outcome Attempt::finish() {
  // A bound well above the objective is a fault, and stays for the caller's audit to find.
  const double objective = outcome_.placement.objective;
  if (objective <= good_enough() && outcome_.bound <= objective * (1 + 1e-9)) outcome_.bound = objective;
  if (deadline().passed()) {
    outcome_.stopped =
        deadline().was_interrupted() ? StopReason::interrupted : outcome_.stopped.value_or(StopReason::time);
  }
  if (outcome_.is_optimal()) outcome_.stopped = StopReason::optimal;
  outcome_.elapsed = deadline().elapsed();
  return std::move(outcome_);
}

}  // namespace gridwright
