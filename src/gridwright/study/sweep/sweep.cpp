#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/search/deadline.hpp>
#include <gridwright/study/sweep/fingerprint.hpp>
#include <gridwright/study/sweep/sweep.hpp>

namespace gridwright {
namespace {

std::vector<Axis> axes_within_limit(const SweepRequest& request) {
  std::vector<Axis> axes = read_axes(request.vary, request.scenario.declaration(), Grain::coarse);
  const double combinations = count_combinations(axes);
  const double runs = combinations * static_cast<double>(request.seeds);
  if (runs > most_sweep_runs) {
    throw InputError(
        "this sweep has {} runs ({} combinations with {}), and the most is {}; give ranges a step, as in "
        "0..1000:100, or let 'gridwright tune' search them",
        format_number(runs), format_number(combinations), format_count(request.seeds, "seed"),
        format_number(most_sweep_runs));
  }
  return axes;
}

/// The combination that changes nothing, if there is one.
std::optional<std::size_t> unchanged_combination(const Variants& variants, const PresentValues& present) {
  std::size_t combination = 0;
  for (const Axis& axis : variants.axes()) {
    const std::optional<std::string> value = present.of(axis.key());
    const std::optional<std::size_t> position = value ? axis.find(*value) : std::nullopt;
    if (!position) return std::nullopt;
    combination = combination * axis.size() + *position;
  }
  return combination;
}

class Sweep {
 public:
  Sweep(const SweepRequest& request, Executor& executor, const Watch& watch)
      : request_(request),
        executor_(executor),
        watch_(watch),
        plan_{.variants = Variants(request.scenario, axes_within_limit(request)),
              .seeds = request.seeds,
              .objective = request.objective,
              .shown = request.shown} {}

  std::optional<SweepResult> run() {
    for (const std::string& notice : plan_.variants.check()) note(notice);
    lay_out();
    if (executor_.is_leader()) open_journal();
    probe();
    run_the_rest();
    if (!journal_) return std::nullopt;
    if (journal_->count() < plan_.runs()) {
      throw std::runtime_error(fmt::format(
          "stopped after {} of {}; {}", format_number(static_cast<double>(journal_->count())),
          format_count(plan_.runs(), "run"),
          request_.folder ? "the same command goes on from there" : "with --out they would have been kept"));
    }
    SweepResult result(std::move(plan_), std::move(*journal_));
    if (request_.folder) result.save(*request_.folder);
    return result;
  }

 private:
  void note(const std::string& notice) {
    plan_.notices.push_back(notice);
    if (executor_.is_leader()) watch_.on_notice(notice);
  }

  void lay_out() {
    plan_.combinations = static_cast<std::size_t>(count_combinations(plan_.variants.axes()));
    std::optional<Settings> baseline;
    try {
      baseline = plan_.variants.build({}).settings;
      plan_.scenario = resolved_toml(*baseline);
    } catch (const InputError& fault) {
      plan_.scenario = resolved_toml(plan_.variants.build(plan_.choice(0)).settings);
      return note(fmt::format("the first combination is the baseline, as the scenario does not run without it: {}",
                              fault.what()));
    }
    plan_.baseline = unchanged_combination(plan_.variants, PresentValues(*baseline)).value_or(plan_.combinations);
  }

  void open_journal() {
    if (!request_.folder) {
      journal_.emplace(plan_.runs());
      return;
    }
    SweepResult::check_folder(*request_.folder, plan_.variants);
    journal_.emplace(plan_.runs(), *request_.folder, fingerprint(plan_.variants));
    if (journal_->count() == 0) return;
    watch_.on_notice(fmt::format("resuming: {} of {} are already in {}",
                                 format_number(static_cast<double>(journal_->count())),
                                 format_count(plan_.runs(), "run"), *request_.folder));
  }

  /// A column under its first seed, and under the next if there is to be one.
  std::vector<Datum> first_runs(std::size_t column) {
    std::vector<Datum> outcomes = gather(executor_, std::min<std::size_t>(plan_.seeds, 2), [&](std::size_t seed) {
      return run_variant(plan_.variants, plan_.choice(column), {seed}, request_.is_audited);
    });
    if (!journal_) return outcomes;
    const std::size_t run = plan_.run(column, 0);
    if (!journal_->has(run)) journal_->add(run, Journal::line_of(run, outcomes.front()));
    // This notices what the fingerprint cannot, such as a change in a file that a configuration includes.
    const bool is_as_before = to_json_line(journal_->outcome(run)["metrics"]) == to_json_line(outcomes[0]["metrics"]);
    if (!is_as_before && !has_failed(outcomes.front())) journal_->refuse();
    return outcomes;
  }

  /// Finds out which metrics the model has, and whether seeds change it.
  void probe() {
    std::vector<std::size_t> columns{plan_.baseline};
    for (const std::size_t column : {std::size_t{0}, plan_.combinations - 1}) {
      if (!contains(columns, column)) columns.push_back(column);
    }
    Datum metrics = Datum::record();
    for (const std::size_t column : columns) {
      const std::vector<Datum> outcomes = first_runs(column);
      metrics.merge(outcomes.front()["metrics"]);
      if (plan_.seeds > 1 && plan_.jitter == 0) plan_.jitter = jitter_for(outcomes.front(), outcomes.back());
      const auto is_known_metric = [&](const std::string& name) { return name.empty() || !metrics[name].is_null(); };
      const bool has_all = !metrics.keys().empty() && is_known_metric(plan_.objective.metric) &&
                           std::ranges::all_of(plan_.shown, is_known_metric);
      if (has_all && (plan_.seeds == 1 || plan_.jitter > 0)) break;
    }
    if (!metrics.keys().empty()) choose_metrics(metrics);
    if (plan_.jitter > 0) note(jitter_notice(plan_.jitter));
  }

  void choose_metrics(const Datum& metrics) {
    const std::vector<std::string> usual = usual_metrics(metrics);
    Criterion& objective = plan_.objective;
    if (objective.metric.empty()) objective = {usual.front(), usual.front() == "on_time"};
    check_metric(objective.metric, metrics.keys(), objective.option());
    for (const std::string& name : plan_.shown) check_metric(name, metrics.keys(), "--show");
    if (plan_.shown.empty()) plan_.shown = usual;
    std::erase(plan_.shown, objective.metric);
  }

  void run_the_rest() {
    const Deadline clock(forever, watch_.stop);
    std::size_t upcoming = 0;
    double made = 0;
    const auto next = [&]() -> std::optional<Bytes> {
      while (upcoming < plan_.runs() && journal_->has(upcoming)) ++upcoming;
      if (upcoming == plan_.runs() || clock.was_interrupted()) return std::nullopt;
      return pack(upcoming++);
    };
    const auto work = [&](const Bytes& request) {
      const auto run = Unpacker(request).take<std::size_t>();
      const Conditions conditions = nth_seed(run / plan_.columns(), plan_.jitter);
      const Choice choice = plan_.choice(run % plan_.columns());
      return request + Journal::line_of(run, run_variant(plan_.variants, choice, conditions, request_.is_audited));
    };
    const auto done = [&](const Bytes& reply) {
      Unpacker message(reply);
      const auto run = message.take<std::size_t>();
      journal_->add(run, message.rest());
      const auto left = static_cast<double>(plan_.runs() - journal_->count());
      watch_.on_progress({journal_->count(), plan_.runs(), left * clock.elapsed() / ++made});
    };
    executor_.run({next, work, done});
  }

  const SweepRequest& request_;
  Executor& executor_;
  const Watch& watch_;
  SweepPlan plan_;
  std::optional<Journal> journal_;  ///< Only the leader has one.
};

}  // namespace

std::optional<SweepResult> sweep(const SweepRequest& request, Executor& executor, const Watch& watch) {
  return Sweep(request, executor, watch).run();
}

}  // namespace gridwright
