#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include <gtest/gtest.h>

#include <gridwright/search/genetic.hpp>
#include <gridwright/search/population.hpp>

#include "support/errors.hpp"

namespace gridwright {
namespace {

/// Rastrigin's function of four reals, without a local search. Its least value is 0, among thousands of local minima.
class Rastrigin : public SearchProblem {
 public:
  Genome create(Trial& trial) const override {
    Genome genes(4);
    for (auto& gene : genes) gene = static_cast<std::int32_t>(trial.random.between(-5 * steps, 5 * steps));
    return genes;
  }

  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override {
    Genome child = better;
    for (std::size_t i = 0; i < child.size(); ++i) child[i] = trial.random.chance(0.5) ? better[i] : other[i];
    child[trial.random() % 4] += static_cast<std::int32_t>(trial.random.normal(0, steps * trial.random.uniform()));
    return child;
  }

  Score evaluate(Genome& genes, Trial& /*trial*/) const override {
    Score score;
    for (const double gene : genes) {
      score.cost += std::pow(gene / steps, 2) + 10 - 10 * std::cos(2 * std::numbers::pi * gene / steps);
    }
    return score;
  }

 private:
  static constexpr std::int64_t steps = 1000;
};

SearchResult search(const SearchSettings& settings, std::size_t threads = 1) {
  ThreadExecutor executor(threads);
  return evolve(Rastrigin(), settings, executor);
}

TEST(Genetic, EveryFormBeatsRestartsAndIgnoresTheNumberOfThreads) {
  const double by_restarts = search({.form = SearchForm::restarts, .evaluations = 1500}).best.score.cost;
  for (const SearchForm form : {SearchForm::master_worker, SearchForm::islands, SearchForm::two_level}) {
    const SearchResult alone = search({.form = form, .evaluations = 1500, .population = 10});
    const SearchResult together = search({.form = form, .evaluations = 1500, .population = 10}, 3);
    EXPECT_EQ(alone.evaluations, 1500);
    EXPECT_EQ(alone.stopped, StopReason::evaluations);
    EXPECT_EQ(alone.best.genes, together.best.genes);
    EXPECT_EQ(alone.history.size(), together.history.size());
    EXPECT_LT(alone.best.score.cost, by_restarts / 2);
  }
}

TEST(Genetic, StopsAtAStartThatMeetsTheBound) {
  const SearchResult result = search({.bound = 0, .starts = {{7, 7, 7, 7}, {0, 0, 0, 0}}}, 2);
  EXPECT_EQ(result.stopped, StopReason::optimal);
  EXPECT_EQ(result.evaluations, 2);
}

TEST(Genetic, StopsWhenItStalls) {
  const SearchResult result = search({.stall = 50});
  EXPECT_EQ(result.stopped, StopReason::stall);
  EXPECT_EQ(result.evaluations, result.history.back().evaluations + 50);
}

TEST(Genetic, GivesOneCandidateWithoutTimeOrWhenInterrupted) {
  const std::atomic<bool> interrupted = true;
  for (const SearchForm form : {SearchForm::master_worker, SearchForm::islands}) {
    const SearchResult late = search({.form = form, .deadline = Deadline(0)});
    EXPECT_EQ(late.stopped, StopReason::time);
    EXPECT_EQ(late.evaluations, 1);
    EXPECT_EQ(late.best.genes.size(), 4);
    EXPECT_EQ(search({.form = form, .deadline = Deadline(forever, &interrupted)}).stopped, StopReason::interrupted);
  }
}

TEST(Population, DropsANearCopyEarlyAndTheWorstLate) {
  for (const double spent : {0.0, 1.0}) {
    Population population;
    population.make_room();
    population.make_room();
    population.add({{0, 0, 0, 0, 0, 0}, {0, 1}}, Rastrigin(), spent);
    population.add({{1, 1, 1, 1, 1, 1}, {0, 9}}, Rastrigin(), spent);
    population.add({{0, 0, 0, 0, 0, 2}, {0, 2}}, Rastrigin(), spent);
    Random random(1, "test");
    EXPECT_EQ(population.parents(random).second.score.cost, spent == 0 ? 9 : 2);
  }
}

TEST(Executor, RunsEveryTaskOnceAndPassesOnAFault) {
  ThreadExecutor executor(3);
  int issued = 0;
  int sum = 0;
  Tasks tasks{.next = [&] { return issued < 100 ? std::optional(pack(++issued)) : std::nullopt; },
              .work = [](const Bytes& request) { return pack(2 * Unpacker(request).take<int>()); },
              .done = [&](const Bytes& reply) { sum += Unpacker(reply).take<int>(); }};
  executor.run(tasks);
  EXPECT_EQ(sum, 100 * 101);

  issued = 0;
  tasks.work = [](const Bytes&) -> Bytes { throw InputError("no good"); };
  EXPECT_EQ(error_of([&] { executor.run(tasks); }), "no good");
}

}  // namespace
}  // namespace gridwright
