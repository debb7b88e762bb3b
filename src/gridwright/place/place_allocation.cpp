#include <algorithm>

#include <gridwright/place/allocation/bounds.hpp>
#include <gridwright/place/allocation/general_search.hpp>
#include <gridwright/place/allocation/infeasibility.hpp>
#include <gridwright/place/allocation/methods.hpp>
#include <gridwright/place/allocation/quadratic.hpp>
#include <gridwright/place/attempt.hpp>
#include <gridwright/place/exact/formulations.hpp>
#include <gridwright/place/graph/multilevel_search.hpp>
#include <gridwright/place/independent/list_rules.hpp>
#include <gridwright/place/independent/makespan_search.hpp>

namespace gridwright {
namespace {

bool is_list_rule(Method method) { return method >= Method::min_min && method <= Method::sufferage; }

class Allocator {
 public:
  Allocator(const AllocationProblem& problem, const ModuleGraph& graph, Attempt& attempt)
      : problem_(problem), graph_(graph), attempt_(attempt), deadline_(attempt.deadline()) {}

  void run() {
    const Method method = attempt_.method();
    if (method == Method::mincut || (method == Method::automatic && min_cut_obstacle(graph_).empty())) return cut();
    if (method == Method::automatic && enumerates()) return;
    if (is_search(method)) return search();
    if (method == Method::exact) return solve_exactly();
    offer(method == Method::merge
              ? merge_threshold(graph_, attempt_.settings().threshold, deadline_)
              : place_by_rule(graph_.execution,
                              static_cast<ListRule>(static_cast<int>(method) - static_cast<int>(Method::min_min)),
                              deadline_));
    attempt_.raise_bound(allocation_bound(graph_, deadline_.share(0.5)));
  }

 private:
  void offer(Assignment on) {
    on.resize(graph_.size());
    const Score score = graph_.score(on);
    attempt_.offer({graph_.expand(on), {}, score.cost}, score.violation);
  }

  void cut() {
    attempt_.name(name_of(Method::mincut));
    const Cut found = min_cut(graph_, deadline_);
    offer(found.on);
    if (!found.is_least) return attempt_.raise_bound(allocation_bound(graph_, deadline_));
    if (!attempt_.outcome().is_feasible()) {
      throw infeasibility_error(
          problem_, [](const ModuleGraph& relaxed) { return relaxed.score(min_cut(relaxed, {}).on).violation > 0; });
    }
    attempt_.prove_optimal();
  }

  bool enumerates() {
    const Enumeration all = enumerate(graph_);
    if (all.best) offer(*all.best);
    if (!all.is_complete) return false;
    if (!all.best) {
      throw infeasibility_error(problem_, [](const ModuleGraph& relaxed) {
        const Enumeration again = enumerate(relaxed);
        return again.is_complete && !again.best;
      });
    }
    attempt_.name("enumeration");
    attempt_.prove_optimal();
    return true;
  }

  /// The constructive methods, where they take only milliseconds.
  void offer_starts() {
    constexpr std::size_t most_rule_work = 50'000'000;
    constexpr std::size_t most_merge_work = 2'000'000;
    if (has_independent_tasks(graph_)) {
      const bool is_quick = graph_.size() * graph_.size() * graph_.processors <= most_rule_work;
      for (const ListRule rule : {ListRule::min_min, ListRule::sufferage, ListRule::max_min}) {
        offer(place_by_rule(graph_.execution, rule, is_quick ? deadline_.share(0.1) : Deadline(0)));
        if (!is_quick) break;
      }
    } else if ((graph_.size() + graph_.all_links.size()) * graph_.processors <= most_merge_work) {
      for (const std::size_t threshold : {std::size_t{0}, SIZE_MAX})
        offer(merge_threshold(graph_, threshold, deadline_.share(0.1)));
    }
  }

  void search() {
    offer_starts();
    std::unique_ptr<SearchProblem> problem;
    std::size_t population = 24;
    if (has_independent_tasks(graph_)) {
      MachineWeights dual = weigh_machines(graph_.execution, deadline_.share(0.3));
      attempt_.raise_bound(rounded_bound(graph_, dual.bound));
      problem = makespan_search(graph_, std::move(dual));
    } else {
      attempt_.raise_bound(allocation_bound(graph_, deadline_.share(0.1)));
      if (Quadratic::describes(graph_)) {
        problem = std::make_unique<QuadraticSearch>(graph_);
      } else if (is_large_graph(graph_)) {
        problem = multilevel_search(graph_);
        population = 6;
      } else {
        problem = general_search(graph_);
        population = 16;
      }
    }
    if (const std::optional<Genome> best = attempt_.search(*problem, {}, population)) offer(*best);
  }

  void solve_exactly() {
    search();
    const double unit = attempt_.cost_unit();
    const Programme programme = programme_of(graph_, unit);
    const auto take = [&](const std::vector<double>& values) { offer(programme.assignment_of(values)); };
    if (!attempt_.solve(programme, unit, take, [&](double bound) { return rounded_bound(graph_, bound); })) return;
    throw infeasibility_error(problem_, [&](const ModuleGraph& relaxed) {
      Programme costless = programme_of(relaxed, unit);
      std::ranges::fill(costless.costs, 0);
      const SolverReport report =
          solve_programme(costless, {.nodes = attempt_.settings().search.evaluations}, deadline_.share(0.5));
      return report.is_complete && report.values.empty();
    });
  }

  const AllocationProblem& problem_;
  const ModuleGraph& graph_;
  Attempt& attempt_;
  const Deadline& deadline_;
};

}  // namespace

std::string_view obstacle(const ModuleGraph& graph, Method method) {
  if (only_packs(method)) return "it is for volumes, with --pools";
  if (method == Method::mincut) return min_cut_obstacle(graph);
  if (method == Method::heft || method == Method::cpop) return "it is for workflows";
  if (is_list_rule(method) && !has_independent_tasks(graph))
    return "it is for the makespan of tasks without traffic or limits";
  return method == Method::merge && has_independent_tasks(graph) ? "there is no traffic to merge by" : "";
}

void place_allocation(const AllocationProblem& problem, const ModuleGraph& graph, Attempt& attempt) {
  Allocator(problem, graph, attempt).run();
}

}  // namespace gridwright
