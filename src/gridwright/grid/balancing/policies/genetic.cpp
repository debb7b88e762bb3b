#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/grid/balancing/policies/reassignment.hpp>
#include <gridwright/search/genetic.hpp>

namespace gridwright::balancing {
namespace {

/// In each round, the genetic algorithm looks for better nodes for the waiting tasks.
class Genetic final : public Balancer {
 public:
  explicit Genetic(const Parameters& parameters)
      : period_(parameters.balancing.number("period")),
        evaluations_(parameters.balancing.integer("evaluations")),
        most_tasks_(parameters.balancing.integer("batch")) {}

  void rebalance(View& view) override {
    view.ask_everyone();
    const Reassignment problem(view, most_tasks_);
    if (problem.size() == 0) return;
    const Genome unchanged = problem.unchanged();
    SerialExecutor executor;
    const SearchSettings settings{
        .seed = view.random()(), .evaluations = evaluations_, .starts = {unchanged, problem.greedy()}};
    const Genome best = evolve(problem, settings, executor).best.genes;
    ++searches_;
    for (std::size_t i = 0; i < best.size(); ++i) {
      if (best[i] != unchanged[i]) view.move_task(problem.task(i), problem.node(best[i]));
    }
  }

  [[nodiscard]] Seconds period() const override { return period_; }
  [[nodiscard]] Datum counts() const override { return Datum().set("searches", searches_); }

 private:
  Seconds period_;
  std::size_t evaluations_;
  std::size_t most_tasks_;
  std::size_t searches_ = 0;
};

}  // namespace

BalancerMaker configure_genetic(const Parameters& parameters) { return configured<Genetic>(parameters); }

}  // namespace gridwright::balancing
