#include <algorithm>
#include <array>

#include <gridwright/search/genetic.hpp>
#include <gridwright/search/population.hpp>

namespace gridwright {
namespace {

constexpr double founding_share = 0.12;  // Of the budget.
constexpr std::size_t fewest_founders = 3;
constexpr std::size_t default_brood = 8;
constexpr std::size_t epoch_length = 16;  // Evaluations on an island between migrations.

enum class Origin : std::uint8_t { start, random, parents };

class Evolution {
 public:
  Evolution(const SearchProblem& problem, const SearchSettings& settings, Executor& executor)
      : problem_(problem), settings_(settings), executor_(executor) {
    const Bytes leaders_time = executor.share(pack(settings.deadline.left()));
    clock_ = settings.deadline.lasting(Unpacker(leaders_time).take<Seconds>());
  }

  SearchResult run() {
    if (settings_.form == SearchForm::islands || settings_.form == SearchForm::two_level) {
      evolve_islands();
    } else {
      Population population;
      breed(population, executor_, brood(executor_), 0, limit(),
            [this](const Individual& child) { return record(child, 1); });
    }
    if (clock_.was_interrupted()) result_.stopped = StopReason::interrupted;
    const Bytes shared = executor_.share(
        pack(result_.best.genes, result_.best.score, result_.evaluations, result_.stopped, result_.history));
    Unpacker(shared).into(result_.best.genes, result_.best.score, result_.evaluations, result_.stopped,
                          result_.history);
    return result_;
  }

 private:
  [[nodiscard]] std::size_t limit() const { return settings_.evaluations > 0 ? settings_.evaluations : SIZE_MAX; }
  [[nodiscard]] bool is_timed() const { return settings_.evaluations == 0 && clock_.length() != forever; }
  [[nodiscard]] bool is_too_late_for(std::size_t number) const { return number > 0 && clock_.passed(); }

  [[nodiscard]] std::size_t brood(const Executor& executor) const {
    if (settings_.brood > 0) return settings_.brood;
    return is_timed() ? 3 * executor.workers() : default_brood;
  }

  /// The share of the budget that is gone at an evaluation. An open-ended search only ever approaches its end.
  [[nodiscard]] double spent(std::size_t number) const {
    if (is_timed()) return clock_.progress();
    const std::size_t whole = settings_.evaluations > 0 ? settings_.evaluations : number + settings_.stall + 1;
    return static_cast<double>(number) / static_cast<double>(whole);
  }

  Bytes conceive(Population& population, std::size_t number) const {
    const bool is_start = number < settings_.starts.size();
    const bool is_founder = population.capacity() < settings_.population &&
                            (population.capacity() < fewest_founders || spent(number) < founding_share);
    if (settings_.form != SearchForm::restarts && (is_start || is_founder)) population.make_room();
    if (is_start) return pack(number, Origin::start, settings_.starts[number]);
    if (is_founder || population.size() < 2) return pack(number, Origin::random);
    Random random(settings_.seed, "parents", number);
    const auto [better, other] = population.parents(random);
    return pack(number, Origin::parents, better.genes, other.genes);
  }

  /// The child and its score, or nothing if time has run out.
  [[nodiscard]] Bytes evaluate(std::string_view request) const {
    Unpacker message(request);
    const auto number = message.take<std::size_t>();
    const auto origin = message.take<Origin>();
    if (is_too_late_for(number)) return {};
    Trial trial{Random(settings_.seed, "evaluation", number), clock_, origin == Origin::parents};
    Genome genes = origin == Origin::random ? problem_.create(trial) : message.take<Genome>();
    if (trial.is_child) genes = problem_.cross(genes, message.take<Genome>(), trial);
    const Score score = problem_.evaluate(genes, trial);
    return pack(genes, score);
  }

  /// Carries out the evaluations from `first` up to `last`, for as long as `goes_on` says so after each.
  void breed(Population& population, Executor& executor, std::size_t window, std::size_t first, std::size_t last,
             const std::function<bool(const Individual&)>& goes_on) const {
    const auto request = [&](std::size_t k) -> std::optional<Bytes> {
      if (first + k >= last || is_too_late_for(first + k)) return std::nullopt;
      return conceive(population, first + k);
    };
    const auto take = [&](std::size_t k, std::string_view reply) {
      if (reply.empty()) return true;
      Individual child;
      Unpacker(reply).into(child.genes, child.score);
      const bool more = goes_on(child);
      population.add(std::move(child), problem_, spent(first + k));
      return more;
    };
    run_in_order(executor, {window, request, [this](std::string_view bytes) { return evaluate(bytes); }, take});
  }

  /// Takes an island with its first evaluation's number, and returns it with the count of evaluations made.
  [[nodiscard]] Bytes evolve_epoch(std::string_view request) const {
    Unpacker message(request);
    const auto first = message.take<std::size_t>();
    Population island(message);
    SerialExecutor alone;
    const bool has_workers = settings_.form == SearchForm::two_level;
    Executor& workers = has_workers ? executor_.local() : alone;
    std::size_t count = 0;
    breed(island, workers, has_workers ? brood(workers) : 1, first, std::min(first + epoch_length, limit()),
          [&](const Individual& child) {
            ++count;
            return !is_optimal(child.score);
          });
    return pack(count) + island.packed();
  }

  void evolve_islands() {
    std::vector<Population> ring(settings_.islands);
    const auto request = [&](std::size_t epoch) -> std::optional<Bytes> {
      const std::size_t first = epoch * epoch_length;
      if (first >= limit() || is_too_late_for(first)) return std::nullopt;
      Population& island = ring[epoch % ring.size()];
      const Population& neighbour = ring[(epoch + 1) % ring.size()];
      if (neighbour.size() > 0) island.add(neighbour.best(), problem_, spent(first));
      return pack(first) + island.packed();
    };
    const auto take = [&](std::size_t epoch, std::string_view reply) {
      Unpacker message(reply);
      const auto count = message.take<std::size_t>();
      const Population& island = ring[epoch % ring.size()] = Population(message);
      return count == 0 || record(island.best(), count);
    };
    run_in_order(executor_,
                 {ring.size(), request, [this](std::string_view bytes) { return evolve_epoch(bytes); }, take});
  }

  [[nodiscard]] bool is_optimal(const Score& score) const {
    return score.violation == 0 && score.cost <= settings_.bound;
  }

  /// Notes the best of `count` more evaluations; false if the search should stop.
  bool record(const Individual& candidate, std::size_t count) {
    result_.evaluations += count;
    if (result_.history.empty() || candidate.score < result_.best.score) {
      result_.best = candidate;
      result_.history.push_back({result_.evaluations, settings_.deadline.elapsed(), candidate.score});
    }
    if (settings_.on_candidate) settings_.on_candidate(candidate);
    if (settings_.on_progress) {
      settings_.on_progress({result_.evaluations, settings_.deadline.elapsed(), result_.best.score});
    }
    if (is_optimal(result_.best.score)) {
      result_.stopped = StopReason::optimal;
    } else if (result_.evaluations >= limit()) {
      result_.stopped = StopReason::evaluations;
    } else if (settings_.stall > 0 && result_.evaluations - result_.history.back().evaluations >= settings_.stall) {
      result_.stopped = StopReason::stall;
    }
    return result_.stopped == StopReason::time;
  }

  const SearchProblem& problem_;
  const SearchSettings& settings_;
  Executor& executor_;
  Deadline clock_;  ///< From the start of the search.
  SearchResult result_;
};

}  // namespace

std::string_view name_of(StopReason reason) {
  constexpr std::array names{"time", "evaluations", "stall", "optimal", "interrupted"};
  return names.at(static_cast<std::size_t>(reason));
}

SearchResult evolve(const SearchProblem& problem, const SearchSettings& settings, Executor& executor) {
  return Evolution(problem, settings, executor).run();
}

}  // namespace gridwright
