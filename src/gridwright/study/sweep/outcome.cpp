#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/analysis/interval.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/random.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/sweep/outcome.hpp>

namespace gridwright {
namespace {

/// Beyond this many, the refused jobs with the lowest hashes stand for the rest.
constexpr std::size_t most_refusals_named = 1000;

double count_of(const Datum& figure) { return known_or(figure.number(), 0); }

void add_numbers(const Datum& record, const std::string& prefix, Datum& metrics) {
  for (std::size_t i = 0; i < record.keys().size(); ++i) {
    const std::string key = prefix + record.keys()[i];
    const Datum& value = record.items()[i];
    // A tally lacks the keys that it has none of, and the rest is not the run's doing.
    if (key == "skipped" || key == "adjusted" || key == "logged" || key == "origin") continue;
    if (value.kind() == Datum::Kind::record) add_numbers(value, key + ".", metrics);
    if (value.kind() == Datum::Kind::number || value.is_null()) metrics.set(key, value);
  }
}

/// The metrics of a name in nested records, as `schedulers.ffd.rejected` is of `rejected`.
std::vector<std::string> nested(const Datum& metrics, std::string_view name) {
  std::vector<std::string> found;
  std::ranges::copy_if(metrics.keys(), std::back_inserter(found),
                       [ending = fmt::format(".{}", name)](const std::string& key) { return key.ends_with(ending); });
  return found;
}

Datum outcome_of(const Result& result) {
  const JobTable& runs = result.jobs;
  const Datum& summary = result.summary;
  std::vector<std::uint64_t> hashes;
  for (Row row = 0; count_of(summary["lost_jobs"]) > 0 && row < runs.size(); ++row) {
    if (runs.state[row] == JobState::rejected || runs.state[row] == JobState::held)
      hashes.push_back(Random(0, runs.id[row])() >> 24);
  }
  std::ranges::sort(hashes);
  hashes.resize(std::min(hashes.size(), most_refusals_named));
  Datum refused = Datum::list();
  for (const std::uint64_t hash : hashes) refused.push_back(hash);

  Datum losses = Datum::list();
  losses.push_back(count_of(summary["lost_jobs"]))
      .push_back(count_of(summary["jobs"].number() - summary["completed"].number()))
      .push_back(count_of(summary["adjusted"]["cut_at_limit"]))
      .push_back(count_of(summary["skipped"]["filtered_out"]) + count_of(summary["skipped"]["outside_window"]))
      .push_back(count_of(summary["failed_transfers"]));
  Datum metrics = metrics_of(summary);
  double rejected = 0;
  for (const std::string& key : nested(metrics, "rejected")) rejected += count_of(metrics[key]);
  losses.push_back(rejected);
  Datum outcome;
  outcome.set("metrics", std::move(metrics)).set("losses", std::move(losses)).set("refused", std::move(refused));
  return outcome;
}

double newly_refused(const std::vector<Datum>& refused, const std::vector<Datum>& before) {
  const double last_known = before.size() == most_refusals_named ? before.back().number() : forever;
  return static_cast<double>(std::ranges::count_if(refused, [&](const Datum& job) {
    return job.number() <= last_known && !std::ranges::binary_search(before, job.number(), {}, &Datum::number);
  }));
}

}  // namespace

Datum metrics_of(const Datum& summary) {
  Datum metrics = Datum::record();
  add_numbers(summary, "", metrics);
  return metrics;
}

Datum run_variant(const Variants& variants, const Choice& choice, const Conditions& conditions, bool is_audited,
                  Datum* summary) {
  try {
    Variant variant = variants.build(choice, conditions);
    const Result result = run_model(*variant.model, is_audited);
    if (summary != nullptr) *summary = result.summary;
    Datum outcome = outcome_of(result);
    const Scope scenario(variant.settings);
    if (variant.model->given_jobs() != nullptr && !scenario.has("workflow") &&
        !scenario.table("workload").has("jitter"))
      outcome.set("slight_jitter", slight_jitter(result.summary));
    return outcome;
  } catch (const std::bad_alloc&) {
    return Datum().set("error", "out of memory");
  } catch (const std::exception& fault) {
    return Datum().set("error", fault.what());
  }
}

double lost_work(const Datum& outcome, const Datum& baseline) {
  const std::vector<Datum>& losses = outcome["losses"].items();
  const std::vector<Datum>& before = baseline["losses"].items();
  if (losses.empty() || losses.size() != before.size()) return 0;
  double more = 0;
  for (std::size_t i = 0; i < losses.size(); ++i) more += std::max(losses[i].number() - before[i].number(), 0.0);
  return std::max(more, newly_refused(outcome["refused"].items(), baseline["refused"].items()));
}

void check_metric(std::string_view name, std::span<const std::string> metrics, std::string_view option) {
  const std::vector<std::string_view> names(metrics.begin(), metrics.end());
  if (!contains(names, name))
    throw InputError("{}: this model has no metric {}; {}", option, quote(name), suggest(name, names));
}

std::vector<std::string> usual_metrics(const Datum& metrics) {
  if (!metrics["planned_makespan"].is_null()) return {"makespan", "planned_makespan", "utilization"};
  // Reading files and sharing a node make a job slow without making it wait.
  for (const char* own : {"effective_network_usage", "mean_imbalance"}) {
    if (!metrics[own].is_null()) return {"mean_response", "mean_wait", own, "utilization"};
  }
  constexpr std::array usual{"on_time spent makespan", "mean_wait max_wait mean_bounded_slowdown utilization",
                             "makespan mean_transfer_time transfers", "pools_in_use mean_fill rejected violated"};
  for (const std::string_view set : usual) {
    const std::vector<std::string_view> names = split(set, " ");
    std::vector<std::string> present;
    for (const std::string_view name : names) {
      if (!metrics[name].is_null()) present.emplace_back(name);
    }
    if (!metrics[names.front()].is_null()) return present;
  }
  if (std::vector<std::string> of_each = nested(metrics, "pools_in_use"); !of_each.empty()) return of_each;
  return {metrics.keys().begin(), metrics.keys().begin() + std::min<std::ptrdiff_t>(std::ssize(metrics.keys()), 4)};
}

Seconds jitter_for(const Datum& outcome, const Datum& with_next_seed) {
  const bool repeats_itself = to_json_line(outcome["metrics"]) == to_json_line(with_next_seed["metrics"]);
  return repeats_itself ? count_of(outcome["slight_jitter"]) : 0;
}

std::string jitter_notice(Seconds jitter) {
  return fmt::format(
      "this replay draws nothing at random, so its spread comes from perturbed submit times: each seed after the "
      "first delays every job by up to {}",
      format_duration(jitter));
}

void PairedRuns::add(const Datum& outcome, const Datum& baseline) {
  ++runs_;
  if (has_failed(outcome) && failed_++ == 0) error_ = outcome["error"];
  loses_work_ = loses_work_ || lost_work(outcome, baseline) > 0;
  const Datum& metrics = outcome["metrics"];
  for (std::size_t i = 0; i < metrics.keys().size(); ++i) {
    const std::string& metric = metrics.keys()[i];
    auto samples = std::ranges::find(samples_, metric, &Samples::metric);
    if (samples == samples_.end()) samples = samples_.insert(samples, {metric});
    const double value = metrics.items()[i].number();
    const double difference = value - baseline["metrics"][metric].number();
    if (is_known(value)) samples->values.push_back(value);
    if (is_known(difference)) samples->differences.push_back(difference);
  }
}

Datum PairedRuns::figures() const {
  Datum mean = Datum::record();
  Datum interval = mean;
  Datum difference = mean;
  Datum noise = mean;
  Datum within_noise = mean;
  for (const auto& [metric, values, differences] : samples_) {
    const Interval level = mean_interval(values);
    const Interval change = mean_interval(differences);
    mean.set(metric, level.mean);
    interval.set(metric, level.half_width);
    difference.set(metric, change.mean);
    noise.set(metric, change.half_width);
    within_noise.set(metric, is_known(change.half_width) ? Datum(std::abs(change.mean) <= change.half_width) : Datum());
  }
  Datum figures;
  figures.set("runs", runs_).set("failed", failed_).set("error", error_).set("loses_work", loses_work_);
  figures.set("mean", std::move(mean)).set("interval", std::move(interval)).set("difference", std::move(difference));
  figures.set("noise", std::move(noise)).set("within_noise", std::move(within_noise));
  return figures;
}

std::vector<Datum> gather(Executor& executor, std::size_t count, const std::function<Datum(std::size_t)>& work) {
  std::vector<std::string> lines(count);
  run_in_order(
      executor,
      {.window = count,
       .request = [&](std::size_t i) { return i < count ? std::optional(pack(i)) : std::nullopt; },
       .work = [&](std::string_view request) { return to_json_line(work(Unpacker(request).take<std::size_t>())); },
       .take =
           [&](std::size_t i, std::string_view reply) {
             lines[i] = reply;
             return true;
           }});
  return from_json(executor.share("[" + join(lines, ",") + "]")).items();
}

}  // namespace gridwright
