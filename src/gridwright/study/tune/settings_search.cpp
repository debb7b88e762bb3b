#include <algorithm>

#include <gridwright/study/tune/settings_problem.hpp>
#include <gridwright/study/tune/settings_search.hpp>

namespace gridwright {
namespace {

/// Under a limit on time alone, as many as are worth trying one by one.
constexpr std::size_t few_candidates = 500;

/// A search in stages, each of which is one call of the genetic algorithm.
class SettingsSearch {
 public:
  SettingsSearch(const Variants& variants, const Choice& present, const Training& training, SearchBudget budget,
                 Executor& executor, const Watch& watch)
      : variants_(variants),
        present_(present),
        problem_(variants.axes(), present, [&training](const Genome& genes) { return training.score(genes); }),
        budget_(budget),
        executor_(executor),
        watch_(watch),
        clock_(budget.time, watch.stop) {}

  Findings run() {
    const std::size_t affordable = budget_.evaluations > 0 ? budget_.evaluations : few_candidates;
    const double combinations = count_combinations(variants_.axes());
    if (combinations <= static_cast<double>(affordable)) {
      budget_.evaluations = static_cast<std::size_t>(combinations);
      std::vector<Choice> all(budget_.evaluations);
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = variants_.choice(i);
      try_each(std::move(all));
      findings_.is_exhaustive = findings_.search.stopped == StopReason::evaluations;
      return findings_;
    }
    if (variants_.axes().size() == 1 && variants_.axes().front().is_range()) narrow_down(affordable);
    if (goes_on()) breed();
    return findings_;
  }

 private:
  [[nodiscard]] std::size_t evaluations_left() const {
    return budget_.evaluations > 0 ? budget_.evaluations - findings_.search.evaluations : SIZE_MAX;
  }

  [[nodiscard]] bool goes_on() const {
    const SearchResult& so_far = findings_.search;
    return so_far.evaluations == 0 || (so_far.stopped == StopReason::evaluations && evaluations_left() > 0);
  }

  /// Ever finer grids around the best value of one range. A question of capacity wants the very last value that
  /// will do, and a population, which keeps its members apart, is slow to find that.
  void narrow_down(std::size_t affordable) {
    const auto intervals = static_cast<std::int64_t>(std::clamp<std::size_t>(affordable / 10, 4, 32));
    const auto last = static_cast<std::int64_t>(variants_.axes().front().size()) - 1;
    for (std::int64_t low = 0, high = last; goes_on();) {
      const std::int64_t step = std::max<std::int64_t>((high - low + intervals - 1) / intervals, 1);
      std::vector<Choice> grid;
      if (findings_.search.evaluations == 0) grid.push_back(present_);
      for (std::int64_t at = low; at < high + step; at += step) grid.push_back({std::int32_t(std::min(at, high))});
      try_each(std::move(grid));
      if (step == 1) return;
      const std::int64_t best = findings_.search.best.genes.front();
      low = std::max<std::int64_t>(best - step + 1, 0);
      high = std::min(best + step - 1, last);
    }
  }

  void try_each(std::vector<Choice> candidates) {
    const std::size_t count = std::min(candidates.size(), evaluations_left());
    run_stage({.form = SearchForm::restarts, .evaluations = count, .brood = count, .starts = std::move(candidates)});
  }

  void breed() {
    SearchSettings settings{.starts = {findings_.search.evaluations > 0 ? findings_.search.best.genes : present_}};
    if (budget_.evaluations > 0) {
      settings.evaluations = evaluations_left();
      // The workers that a search can use must not depend on those that it has, or its result would.
      settings.brood = std::clamp<std::size_t>(budget_.evaluations / 50, 8, 1024);
    }
    run_stage(std::move(settings));
  }

  void run_stage(SearchSettings settings) {
    SearchResult& whole = findings_.search;
    settings.seed = static_cast<std::uint64_t>(variants_.seed());
    settings.deadline = clock_;
    settings.on_candidate = [this](const Individual& candidate) { count(candidate); };
    settings.on_progress = [&](const Milestone& now) { show_progress(whole.evaluations + now.evaluations); };
    const SearchResult stage = evolve(problem_, settings, executor_);
    for (Milestone step : stage.history) {
      step.evaluations += whole.evaluations;
      if (whole.history.empty() || step.score < whole.history.back().score) whole.history.push_back(step);
    }
    if (whole.evaluations == 0 || stage.best.score < whole.best.score) whole.best = stage.best;
    whole.evaluations += stage.evaluations;
    whole.stopped = stage.stopped;
  }

  void count(const Individual& candidate) {
    const double violation = candidate.score.violation;
    if (violation >= Training::failing) {
      if (findings_.failed++ == 0) findings_.first_failed = candidate.genes;
    } else if (violation > 0) {
      ++(violation >= Training::losing ? findings_.losing : findings_.breaking);
    }
  }

  void show_progress(std::size_t done) const {
    const double rest = static_cast<double>(budget_.evaluations) / static_cast<double>(done) - 1;
    const Seconds left = std::min(clock_.left(), budget_.evaluations > 0 ? rest * clock_.elapsed() : forever);
    watch_.on_progress({done, budget_.evaluations, std::max(left, 0.0)});
  }

  const Variants& variants_;
  const Choice& present_;
  SettingsProblem problem_;
  SearchBudget budget_;
  Executor& executor_;
  const Watch& watch_;
  Deadline clock_;
  Findings findings_;
};

}  // namespace

Findings search_settings(const Variants& variants, const Choice& present, const Training& training, SearchBudget budget,
                         Executor& executor, const Watch& watch) {
  return SettingsSearch(variants, present, training, budget, executor, watch).run();
}

}  // namespace gridwright
