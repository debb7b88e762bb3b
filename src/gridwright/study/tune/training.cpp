#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/tune/training.hpp>

namespace gridwright {

Datum Runner::run(const Choice& choice, const Conditions& conditions, Datum* summary) const {
  Datum outcome = run_variant(variants, choice, conditions, is_audited, summary);
  if (has_failed(outcome)) return outcome;
  Datum metrics = outcome["metrics"];
  const Datum values = choice.empty() ? present : variants.values(choice);
  for (const std::string& key : values.keys()) {
    if (metrics[key].is_null() && values[key].kind() != Datum::Kind::text) metrics.set(key, values[key]);
  }
  return outcome.set("metrics", std::move(metrics));
}

Training::Training(const Runner& runner, const Goal& goal, const Split& split, Executor& executor)
    : runner_(runner), goal_(goal) {
  const std::string& objective = goal.objective.metric;
  std::vector<Conditions> conditions{split.training};
  // A setting is the same on every slice.
  if (!contains(runner.present.keys(), objective)) append_all(conditions, split.slices);
  const std::vector<Datum> outcomes =
      gather(executor, conditions.size(), [&](std::size_t part) { return runner.run({}, conditions[part]); });
  baseline_ = outcomes.front();
  if (has_failed(baseline_)) throw InputError("the baseline fails on the training jobs: {}", baseline_["error"].text());

  const Datum& metrics = baseline_["metrics"];
  check_metric(objective, metrics.keys(), goal.objective.option());
  for (const Requirement& requirement : goal.requirements) {
    check_metric(requirement.metric(), metrics.keys(), "--require");
    if (requirement.is_relative() && metrics[requirement.metric()].is_null())
      throw InputError("--require: the baseline has no {} to multiply", printable(requirement.metric()));
  }
  const double whole = known_or(metrics[objective].number(), 0);
  for (std::size_t part = 0; part < conditions.size(); ++part) {
    // A slice can lack the jobs that the scenario's edits or rules are about.
    const double own = part == 0 ? whole : outcomes[part]["metrics"][objective].number();
    if (!is_known(own)) continue;
    // Against its own figure alone, a quiet slice would make much of nothing.
    const double scale = (std::abs(own) + std::abs(whole)) / 2;
    parts_.push_back({conditions[part], outcomes[part]["metrics"], scale > 0 ? scale : 1});
  }
}

double Training::cost(const Part& part, const Datum& metrics) const {
  const std::string& objective = goal_.objective.metric;
  const double change = metrics[objective].number() - known_or(part.baseline[objective].number(), 0);
  double cost = goal_.objective.cost(1 + change / part.scale);
  for (const Requirement& requirement : goal_.requirements) {
    if (requirement.is_relative() && !part.baseline[requirement.metric()].is_null())
      cost += std::min(requirement.violation(metrics, part.baseline), 1.0);
  }
  return cost;
}

Score Training::score(const Choice& choice) const {
  double sum = 0;
  for (const Part& part : parts_) {
    const Datum outcome = runner_.run(choice, part.conditions);
    if (has_failed(outcome)) return {failing};
    const Datum& metrics = outcome["metrics"];
    double violation = metrics[goal_.objective.metric].is_null() ? 1 : 0;
    if (&part == &parts_.front()) {
      if (const double lost = lost_work(outcome, baseline_); lost > 0) return {losing * lost};
      for (const Requirement& requirement : goal_.requirements)
        violation += requirement.violation(metrics, part.baseline);
    }
    if (violation > 0) return {violation, known_or(cost(part, metrics), 0)};
    sum += cost(part, metrics);
  }
  return {0, sum / static_cast<double>(parts_.size())};
}

std::string Training::fault(const Choice& choice) const {
  for (const Part& part : parts_) {
    if (const Datum outcome = runner_.run(choice, part.conditions); has_failed(outcome)) return outcome["error"].text();
  }
  return {};
}

}  // namespace gridwright
