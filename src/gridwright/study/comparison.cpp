#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <gridwright/analysis/interval.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/parallel.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/comparison.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, 3> groupings{"user", "account", "size"};

/// The waits of the jobs that ran both in the log and in a simulation, by id and logged start.
using Waits = std::map<std::pair<std::string, double>, std::array<double, 2>>;

void add_waits(const Workload& workload, const JobTable& runs, double weight, Waits& waits) {
  const JobTable& logged = workload.logged;
  if (waits.empty()) {
    for (Row row = 0; row < logged.start.size(); ++row) {
      if (is_known(logged.start[row]))
        waits[{std::string(logged.id[row]), logged.start[row].seconds()}] = {
            std::max(logged.start[row] - logged.ready(row), 0.0), unknown<double>};
    }
  }
  for (Row row = 0; row < runs.logged_start.size(); ++row) {
    if (!is_known(runs.start[row] - runs.logged_start[row]) || runs.state[row] == JobState::requeued) continue;
    const auto found = waits.find({std::string(runs.id[row]), runs.logged_start[row].seconds()});
    if (found != waits.end())
      found->second[1] = known_or(found->second[1], 0) + weight * (runs.start[row] - runs.ready(row));
  }
}

Datum match_of(const Waits& waits) {
  std::array<double, 2> means{};
  double count = 0;
  for (const auto& [job, pair] : waits) {
    if (!is_known(pair[1])) continue;
    ++count;
    for (const int side : {0, 1}) means[side] += (pair[side] - means[side]) / count;
  }
  if (count == 0) return {};
  std::array<double, 3> products{};
  for (const auto& [job, pair] : waits) {
    for (const int i : {0, 1, 2})
      products[i] +=
          is_known(pair[1]) ? (pair[i / 2] - means[i / 2]) * (pair[i % 2 + i / 2] - means[i % 2 + i / 2]) : 0;
  }
  const double error = means[1] == means[0] ? 0 : means[1] / means[0] - 1;
  const double correlation = products[1] / std::sqrt(products[0] * products[2]);
  const bool is_poor = std::abs(error) > 0.35 || correlation < 0.3;
  const bool is_good = std::abs(error) <= 0.15 && !(correlation < 0.6);
  return Datum()
      .set("mean_wait_error", error)
      .set("correlation", correlation)
      .set("verdict", is_poor ? "poor" : (is_good ? "good" : "rough"));
}

/// The mean of each figure, and of its difference, over pairs of records.
Datum paired(const std::vector<const Datum*>& before, const std::vector<const Datum*>& after) {
  Datum baseline;
  Datum changed;
  Datum difference;
  Datum noise;
  for (const std::string& key : before.front()->keys()) {
    if ((*before.front())[key].kind() != Datum::Kind::number || key == "origin") continue;
    std::array<std::vector<double>, 3> samples;
    for (std::size_t run = 0; run < before.size(); ++run) {
      samples[0].push_back((*before[run])[key].number());
      samples[1].push_back((*after[run])[key].number());
      samples[2].push_back(samples[1].back() - samples[0].back());
    }
    baseline.set(key, mean_interval(samples[0]).mean);
    changed.set(key, mean_interval(samples[1]).mean);
    difference.set(key, mean_interval(samples[2]).mean);
    noise.set(key, mean_interval(samples[2]).half_width);
  }
  return Datum().set("baseline", baseline).set("changed", changed).set("difference", difference).set("noise", noise);
}

class Comparison {
 public:
  Comparison(const Settings& baseline, const Settings& changed, const Log& files, std::size_t seeds)
      : scenarios_{baseline, changed}, files_(files), seeds_(seeds), runs_(2 * seeds) {}

  Datum run() {
    // A model that draws nothing at random gets its spread from small delays, as real submissions have.
    const std::size_t first_seeds = std::min<std::size_t>(seeds_, 2);
    parallel_for(2 * first_seeds, [&](std::size_t index) { simulate(index); });
    const auto repeats_itself = [&](std::size_t side) {
      return runs_[side].summary["mean_wait"].number() == runs_[2 + side].summary["mean_wait"].number();
    };
    if (seeds_ > 1 && repeats_itself(0) && repeats_itself(1))
      jitter_ = std::min(minute, runs_[0].summary["makespan"].number() / runs_[0].summary["jobs"].number() / 2);
    const std::size_t done = jitter_ > 0 ? 2 : 2 * first_seeds;
    parallel_for(runs_.size() - done, [&](std::size_t index) { simulate(done + index); });

    Waits waits;
    for (std::size_t seed = 0; seed < seeds_; ++seed)
      add_waits(runs_[0].workload, runs_[2 * seed].jobs, 1.0 / static_cast<double>(seeds_), waits);
    Datum findings = paired(of_side(0), of_side(1));
    findings.set("seeds", seeds_)
        .set("jitter", jitter_)
        .set("logged", runs_[0].summary["logged"])
        .set("match", match_of(waits));
    for (const std::string_view key : groupings) findings.set(fmt::format("by_{}", key), by(key));
    return findings;
  }

 private:
  struct Outcome {
    Datum summary;
    Workload workload;
    JobTable jobs;
  };

  void simulate(std::size_t index) {
    Settings settings = scenarios_[index % 2];
    const Scope scenario(settings);
    const Place here{"--seeds", 1};
    const std::int64_t seed = scenario.integer("seed") + static_cast<std::int64_t>(index / 2);
    // Generated jobs stay those of the first seed.
    Log log = with_generated_jobs(scenario, files_);
    settings.set("seed", std::to_string(seed), here);
    if (jitter_ > 0) settings.set("workload.jitter", fmt::format("{}", jitter_), here);
    const Simulation simulation(settings, prepare_workload(scenario, std::move(log)));
    Result result = run_model(simulation);
    for (const std::string_view key : groupings) result.summary.set(key, metrics_by(key, result.jobs, {}));
    runs_[index] = {std::move(result.summary), index == 0 ? simulation.workload() : Workload(),
                    index % 2 == 0 ? std::move(result.jobs) : JobTable()};
  }

  [[nodiscard]] std::vector<const Datum*> of_side(std::size_t side) const {
    std::vector<const Datum*> summaries;
    for (std::size_t index = side; index < runs_.size(); index += 2) summaries.push_back(&runs_[index].summary);
    return summaries;
  }

  /// The groups that have jobs in every run, from the one that gains most to the one that loses most.
  [[nodiscard]] Datum by(std::string_view key) const {
    std::map<std::string, std::array<std::vector<const Datum*>, 2>> groups;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      for (const Datum& group : runs_[index].summary[key].items()) {
        if (!group[key].is_null() && !group["mean_wait"].is_null())
          groups[group[key].text()][index % 2].push_back(&group);
      }
    }
    std::vector<Datum> rows;
    for (const auto& [name, sides] : groups) {
      if (sides[0].size() + sides[1].size() < runs_.size()) continue;
      const Datum figures = paired(sides[0], sides[1]);
      Datum& row = rows.emplace_back().set(key, name).set("jobs", figures["baseline"]["jobs"]);
      for (const std::string& part : figures.keys()) row.set(part, figures[part]["mean_wait"]);
    }
    std::ranges::stable_sort(rows, {}, [](const Datum& row) { return row["difference"].number(); });
    Datum list = Datum::list();
    for (Datum& row : rows) list.push_back(std::move(row));
    return list;
  }

  std::array<Settings, 2> scenarios_;
  const Log& files_;
  std::size_t seeds_;
  Seconds jitter_ = 0;
  std::vector<Outcome> runs_;  ///< The baseline's and the changed one's, for each seed in turn.
};

}  // namespace

bool is_a_change(std::string_view key) {
  const std::string_view section = take_until(key, '.');
  if (section == "workload") return is_one_of(take_until(key, '.'), "edit job load estimates");
  return !is_one_of(section, "seed tz config_files") && !(section == "config" && is_one_of(key, "version"));
}

Datum match_with_log(const Workload& workload, const JobTable& runs) {
  Waits waits;
  add_waits(workload, runs, 1, waits);
  return match_of(waits);
}

Datum compare(const Settings& baseline, const Settings& changed, const Log& files, std::size_t seeds) {
  return Comparison(baseline, changed, files, seeds).run();
}

}  // namespace gridwright
