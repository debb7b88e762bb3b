#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/sweep/fingerprint.hpp>
#include <gridwright/study/tune/changed_lines.hpp>
#include <gridwright/study/tune/priority_axes.hpp>
#include <gridwright/study/tune/settings_search.hpp>
#include <gridwright/study/tune/training.hpp>
#include <gridwright/study/tune/tune.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

constexpr std::size_t usual_evaluations = 500;
constexpr std::string_view scenario_file = "scenario.toml";

Goal goal_of(const TuneRequest& request) {
  if (request.objective.metric.empty())
    throw InputError("say what to tune for, as with --minimize mean_bounded_slowdown or --maximize utilization");
  Goal goal{request.objective};
  for (const std::string& text : request.require) goal.requirements.emplace_back(text);
  return goal;
}

std::vector<Axis> given_axes(const TuneRequest& request) {
  std::vector<Axis> axes = read_axes(request.vary, request.scenario.declaration(), Grain::fine);
  for (const Axis& axis : axes) {
    if (changes_reading(axis.key()) || is_one_of(axis.key(), "workload.from workload.to")) {
      throw InputError("--vary: {} decides which jobs there are, so it cannot be tuned; 'gridwright sweep' varies it",
                       axis.key());
    }
  }
  return axes;
}

/// A range of times would take Slurm's bare minutes for seconds.
std::optional<std::string> present_on(const Axis& axis, const PresentValues& present) {
  std::optional<std::string> value = present.of(axis.key());
  if (value && parse_number(*value) && counts_minutes(axis.key()) && !parse_number(axis.value(0))) *value += 'm';
  return value;
}

class Tuning {
 public:
  Tuning(const TuneRequest& request, Executor& executor, const Watch& watch)
      : request_(request),
        executor_(executor),
        watch_(watch),
        goal_(goal_of(request)),
        whole_(request.scenario, given_axes(request)),
        parted_(whole_),
        runner_{parted_, Datum::record(), request.is_audited} {}

  Datum run() {
    for (const std::string& notice : whole_.check()) note(notice);
    const PresentValues present(baseline_settings());
    set_axes(present);
    if (request_.folder && executor_.is_leader())
      check_result_folder(*request_.folder, std::array{std::string(scenario_file)},
                          input_paths(whole_, WithScenario::always));
    part_the_jobs();
    const Training training(runner_, goal_, split_, executor_);
    check_test();
    const Findings findings = search(training);
    const Choice& best = findings.search.best.genes;

    const Variant tuned = whole_.build(best);
    Datum result;
    result.set("kind", "tune").set("best", {}).merge(summaries(best)).merge(changes(best, tuned, present));
    result.set("objective",
               Datum().set("metric", goal_.objective.metric).set("maximize", goal_.objective.is_maximized));
    result.set("comparison", compared(best));
    result.set("requirements", requirements(result)).set("verdict", verdict(findings.search.best.score, result));
    result.merge(course_of(findings, training)).set("notices", notices_);
    if (request_.folder && executor_.is_leader()) {
      const auto write = [&](Output& output) { output.write(resolved_toml(tuned.settings)); };
      write_result_folder(*request_.folder, std::array{ResultFile{std::string(scenario_file), write}}, result,
                          input_paths(whole_));
    }
    return result;
  }

 private:
  void note(const std::string& notice) {
    notices_.push_back(notice);
    if (executor_.is_leader()) watch_.on_notice(notice);
  }

  Settings baseline_settings() {
    try {
      return whole_.build({}).settings;
    } catch (const InputError& fault) {
      whole_ = whole_.based_on(whole_.last_choice());
      note(fmt::format("the last value of each range is the baseline, as the scenario does not run without one: {}",
                       fault.what()));
      return whole_.build({}).settings;
    }
  }

  /// The search begins at the present values, where the ranges hold them.
  void set_axes(const PresentValues& present) {
    std::vector<Axis> axes = request_.vary.empty() ? priority_axes(whole_, present) : whole_.axes();
    for (Axis& axis : axes) {
      const std::optional<std::string> value = present_on(axis, present);
      start_.push_back(static_cast<std::int32_t>(value ? axis.adopt(*value).value_or(0) : 0));
      runner_.present.set(axis.key(), value ? axis.datum(*value) : Datum());
    }
    parted_ = whole_ = whole_.along(std::move(axes));
  }

  void part_the_jobs() {
    const Variant baseline = whole_.build({});
    const auto makes_jobs = [](const Axis& axis) { return axis.key().starts_with("workload.generator."); };
    if (baseline.model->given_jobs() != nullptr && std::ranges::none_of(whole_.axes(), makes_jobs)) {
      Variants fixed = whole_.with_fixed_jobs();
      if (auto split = split_by_time(fixed.files({}), *baseline.model->given_jobs(), request_.train, request_.slices)) {
        split_ = std::move(*split);
        parted_ = std::move(fixed);
        return;
      }
    }
    split_ = split_by_seed(request_.slices, request_.train < 1);
    if (split_.test)
      note("there are no earlier and later jobs to part, so the test is on other seeds than the training");
  }

  /// A scenario can suit the earlier jobs alone, as when an edit matches none of the later ones.
  void check_test() const {
    if (!split_.test) return;
    try {
      static_cast<void>(parted_.build({}, *split_.test));
    } catch (const InputError& fault) {
      throw InputError(
          "the baseline fails on the later jobs, which are the test; --train moves the boundary, and "
          "--train 1 holds none back: {}",
          fault.what());
    }
  }

  Findings search(const Training& training) {
    const bool has_budget = request_.evaluations > 0 || request_.time != forever;
    const SearchBudget budget{has_budget ? request_.evaluations : usual_evaluations, request_.time};
    Findings findings = search_settings(parted_, start_, training, budget, executor_, watch_);
    const Individual& best = findings.search.best;
    if (best.score.violation >= Training::failing)
      throw InputError("every candidate failed, one with: {}", training.fault(best.genes));
    if (findings.failed > 0) {
      note(fmt::format("{} failed, the first with: {}", format_count(findings.failed, "candidate"),
                       training.fault(findings.first_failed)));
    }
    return findings;
  }

  [[nodiscard]] Datum summaries(const Choice& best) const {
    const std::vector<Datum> all = gather(executor_, split_.test ? 4 : 2, [&](std::size_t i) {
      Datum summary;
      const Datum outcome = runner_.run(i % 2 == 0 ? Choice() : best, i < 2 ? split_.training : *split_.test, &summary);
      if (has_failed(outcome)) throw std::runtime_error("a run on the later jobs failed: " + outcome["error"].text());
      return summary.merge(outcome["metrics"]);
    });
    Datum both;
    for (const std::size_t side : {0, 1}) {
      both.set(side == 0 ? "baseline" : "tuned",
               Datum().set("train", all[side]).set("test", split_.test ? all[2 + side] : Datum()));
    }
    return both;
  }

  /// Keys that have no effect beside the others are left out, so that `--set` takes all the rest.
  [[nodiscard]] Datum changes(const Choice& best, const Variant& tuned, const PresentValues& present) const {
    Datum values = Datum::record();
    std::vector<Override> changed;
    for (std::size_t i = 0; i < best.size(); ++i) {
      const Axis& axis = whole_.axes()[i];
      if (tuned.is_idle[i]) continue;
      values.set(axis.key(), axis.datum(axis.value(best[i])));
      const std::optional<std::string> before = present_on(axis, present);
      const bool is_default = !before && request_.vary.empty() && axis.size() > 1 && best[i] == 0;
      if (!is_default && (!before || axis.find(*before) != best[i]))
        changed.push_back({axis.key(), axis.value(best[i])});
    }
    Datum record;
    record.set("best", values).set("present", runner_.present);
    return record.set("lines", changed_lines(whole_.scenario(), changed, present.configured()));
  }

  /// Paired runs under several seeds, on the test if there is one.
  [[nodiscard]] Datum compared(const Choice& best) {
    const Conditions part = split_.test.value_or(split_.training);
    const auto run = [&](std::size_t index, Seconds jitter) {
      Conditions conditions = nth_seed(index / 2, jitter);
      conditions.later_seed += part.later_seed;
      conditions.jobs = part.jobs;
      conditions.from = part.from;
      return runner_.run(index % 2 == 0 ? Choice() : best, conditions);
    };
    const std::vector<Datum> probes = gather(executor_, 2, [&](std::size_t seed) { return run(2 * seed, 0); });
    const Seconds jitter = jitter_for(probes[0], probes[1]);
    const std::vector<Datum> outcomes =
        gather(executor_, 2 * request_.seeds, [&](std::size_t i) { return run(i, jitter); });
    std::array<PairedRuns, 2> sides;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (has_failed(outcomes[i])) throw std::runtime_error("a run of the test failed: " + outcomes[i]["error"].text());
      sides[i % 2].add(outcomes[i], outcomes[i - i % 2]);
    }
    const Datum figures = sides[1].figures();
    Datum comparison;
    comparison.set("seeds", request_.seeds).set("jitter", jitter).set("baseline", sides[0].figures()["mean"]);
    comparison.set("changed", figures["mean"]);
    for (const char* key : {"difference", "noise", "within_noise", "loses_work"}) comparison.set(key, figures[key]);
    return comparison.merge(gains(best, part));
  }

  /// Of the whole log, as a part that starts on an empty machine is not the schedule that was logged.
  [[nodiscard]] Datum match_with_whole_log() const {
    constexpr std::size_t most_seeds = 5;
    const Settings baseline = whole_.build({}).settings;
    return gather(executor_, 1,
                  [&](std::size_t /*only*/) {
                    return compare(baseline, baseline, whole_.files({}), std::min(request_.seeds, most_seeds)).summary;
                  })
        .front()["match"];
  }

  [[nodiscard]] Datum gains(const Choice& best, const Conditions& part) const {
    const Variant baseline = parted_.build({}, part);
    const auto* at_sites = dynamic_cast<const Simulation*>(baseline.model.get());
    if (at_sites == nullptr || at_sites->workload().jobs.size() == 0) return {};
    // As a task, so that it keeps to the executor's threads.
    const Datum found = gather(executor_, 1, [&](std::size_t /*only*/) {
                          return compare(baseline.settings, parted_.build(best, part).settings,
                                         part.jobs != nullptr ? *part.jobs : parted_.files({}), request_.seeds)
                              .summary;
                        }).front();
    Datum groups;
    for (const char* key : {"by_user", "by_account", "by_queue", "by_qos", "by_size", "match"})
      groups.set(key, found[key]);
    if (split_.boundary && !found["match"].is_null()) groups.set("match", match_with_whole_log());
    return groups;
  }

  [[nodiscard]] Datum requirements(const Datum& result) const {
    const Datum& comparison = result["comparison"];
    Datum list = Datum::list();
    for (const Requirement& requirement : goal_.requirements) {
      Datum record;
      record.set("text", requirement.text()).set("metric", requirement.metric());
      record.set("train", requirement.judge(result["tuned"]["train"], result["baseline"]["train"]));
      record.set("test", split_.test ? requirement.judge(comparison["changed"], comparison["baseline"]) : Datum());
      list.push_back(std::move(record));
    }
    return list;
  }

  [[nodiscard]] std::string_view verdict(const Score& score, const Datum& result) const {
    const Datum& comparison = result["comparison"];
    const std::string& metric = goal_.objective.metric;
    if (score.violation > 0) return "infeasible";
    if (comparison["loses_work"].number() > 0) return "loses_work";
    const Datum& before = result["baseline"]["train"];
    const auto is_broken = [&](const Requirement& requirement) { return requirement.violation(before, before) > 0; };
    const bool is_better = goal_.objective.cost(comparison["difference"][metric].number()) < 0;
    if (is_better && comparison["within_noise"][metric].number() == 0) return "gain";
    return std::ranges::any_of(goal_.requirements, is_broken) ? "meets_requirements" : "no_gain";
  }

  [[nodiscard]] Datum course_of(const Findings& findings, const Training& training) const {
    const SearchResult& found = findings.search;
    Datum history = Datum::list();
    for (const Milestone& step : found.history) {
      const bool is_feasible = step.score.violation == 0;
      history.push_back(Datum()
                            .set("evaluations", step.evaluations)
                            .set("score", is_feasible ? goal_.objective.cost(step.score.cost) : Datum())
                            .set("feasible", is_feasible));
    }
    Datum split;
    split.set("by", split_.logs.empty() ? "seed" : "time").set("slices", training.slices());
    split.set("boundary", split_.boundary ? split_.boundary->seconds() : Datum());
    Datum course;
    course.set("split", split).set("evaluations", found.evaluations);
    course.set("stopped", findings.is_exhaustive ? "exhausted" : name_of(found.stopped));
    Datum rejected;
    rejected.set("requirements", findings.breaking).set("lost_work", findings.losing).set("failed", findings.failed);
    course.set("rejected", rejected);
    return course.set("history", history);
  }

  const TuneRequest& request_;
  Executor& executor_;
  const Watch& watch_;
  Goal goal_;
  Variants whole_;
  Variants parted_;  ///< The same, but it runs on the parts of `split_`.
  Runner runner_;
  Split split_;
  Choice start_;
  Datum notices_ = Datum::list();
};

}  // namespace

Datum tune(const TuneRequest& request, Executor& executor, const Watch& watch) {
  return Tuning(request, executor, watch).run();
}

}  // namespace gridwright
