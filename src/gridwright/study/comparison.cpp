#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <gridwright/analysis/interval.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/parallel.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/comparison.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, 5> usual_groupings{"user", "account", "queue", "qos", "size"};

/// Tells a run from the other attempts of its job, and from a job that reuses its id.
using RunKey = std::pair<std::string_view, double>;

RunKey key_of(const JobTable& jobs, Row row, const Column<Time>& logged_start) {
  return {jobs.id[row], known_or(logged_start[row].seconds(), 0)};
}

/// The logged wait of each job that the log has started, beside its mean in some replays.
class Match {
 public:
  explicit Match(const JobTable& logged) {
    for (Row row = 0; row < logged.start.size(); ++row) {
      if (is_known(logged.start[row]))
        waits_[key_of(logged, row, logged.start)].logged = std::max(logged.start[row] - logged.ready(row), 0.0);
    }
  }

  void add(const JobTable& runs) {
    for (Row row = 0; row < runs.logged_start.size(); ++row) {
      if (!is_known(runs.start[row] - runs.logged_start[row]) || runs.state[row] == JobState::requeued) continue;
      const auto found = waits_.find(key_of(runs, row, runs.logged_start));
      if (found == waits_.end()) continue;
      Waits& waits = found->second;
      waits.simulated += (runs.start[row] - runs.ready(row) - waits.simulated) / ++waits.replays;
    }
  }

  [[nodiscard]] Datum verdict() && {
    const auto lost =
        static_cast<double>(std::erase_if(waits_, [](const auto& job) { return job.second.replays == 0; }));
    if (waits_.empty()) return {};
    const auto count = static_cast<double>(waits_.size());
    Waits mean;
    for (const auto& [job, waits] : waits_) {
      mean.logged += waits.logged;
      mean.simulated += waits.simulated;
    }
    mean = {mean.logged / count, mean.simulated / count};
    Waits squares;
    double products = 0;
    for (const auto& [job, waits] : waits_) {
      squares.logged += std::pow(waits.logged - mean.logged, 2);
      squares.simulated += std::pow(waits.simulated - mean.simulated, 2);
      products += (waits.logged - mean.logged) * (waits.simulated - mean.simulated);
    }
    const double error = mean.simulated == mean.logged ? 0 : mean.simulated / mean.logged - 1;
    const double correlation = products / std::sqrt(squares.logged * squares.simulated);
    const double lost_share = lost / (lost + count);
    const bool is_poor = std::abs(error) > 0.35 || correlation < 0.3 || lost_share > 0.1;
    const bool is_good = std::abs(error) <= 0.15 && !(correlation < 0.6) && lost_share <= 0.01;
    return Datum()
        .set("mean_wait_error", error)
        .set("correlation", correlation)
        .set("lost_share", lost_share)
        .set("verdict", is_poor ? "poor" : (is_good ? "good" : "rough"));
  }

 private:
  struct Waits {
    double logged = 0;
    double simulated = 0;
    double replays = 0;
  };

  std::map<RunKey, Waits> waits_;
};

/// Gives the baseline's jobs the names that edits gave them, so that a new queue is compared with the same jobs before.
void rename_as_edited(JobTable& baseline, const JobTable& changed) {
  std::map<RunKey, Row> rows;
  for (Row row = 0; row < changed.size(); ++row) rows[key_of(changed, row, changed.logged_start)] = row;
  for (Row row = 0; row < baseline.size(); ++row) {
    const auto found = rows.find(key_of(baseline, row, baseline.logged_start));
    if (found == rows.end()) continue;
    for (const auto column : {&JobTable::user, &JobTable::group, &JobTable::account, &JobTable::queue, &JobTable::qos})
      (baseline.*column).set(row, (changed.*column)[found->second]);
  }
}

/// A figure's means over pairs of runs.
struct Change {
  double baseline;
  double changed;
  double difference;
  double noise;
};

/// `figure(side, run)` gives the figure of the baseline, as side 0, or of the changed scenario.
Change change_of(std::size_t runs, const auto& figure) {
  std::array<std::vector<double>, 3> samples;
  for (std::size_t run = 0; run < runs; ++run) {
    samples[0].push_back(figure(0, run));
    samples[1].push_back(figure(1, run));
    samples[2].push_back(samples[1].back() - samples[0].back());
  }
  const auto difference = mean_interval(samples[2]);
  return {mean_interval(samples[0]).mean, mean_interval(samples[1]).mean, difference.mean, difference.half_width};
}

/// The mean of each figure, and of its difference, over pairs of records.
Datum paired(const std::vector<const Datum*>& before, const std::vector<const Datum*>& after) {
  Datum baseline;
  Datum changed;
  Datum difference;
  Datum noise;
  for (const std::string& key : before.front()->keys()) {
    if ((*before.front())[key].kind() != Datum::Kind::number || key == "origin") continue;
    const Change change = change_of(before.size(), [&](std::size_t side, std::size_t run) {
      return (*(side == 0 ? before : after)[run])[key].number();
    });
    baseline.set(key, change.baseline);
    changed.set(key, change.changed);
    difference.set(key, change.difference);
    noise.set(key, change.noise);
  }
  return Datum().set("baseline", baseline).set("changed", changed).set("difference", difference).set("noise", noise);
}

class Comparison {
 public:
  Comparison(const Settings& baseline, const Settings& changed, const Log& files, std::size_t seeds,
             std::span<const std::string> by)
      : scenarios_{baseline, changed}, files_(files), groupings_(by.begin(), by.end()), pairs_(seeds) {
    for (const std::string_view key : usual_groupings) {
      if (!contains(groupings_, key)) groupings_.push_back(key);
    }
  }

  Result run() {
    // A model that draws nothing at random gets its spread from small delays, as real submissions have.
    const std::size_t first_seeds = std::min<std::size_t>(pairs_.size(), 2);
    parallel_for(first_seeds, [&](std::size_t seed) { simulate_pair(seed); });
    const auto repeats_itself = [&](std::size_t side) {
      return pairs_[0][side].summary["mean_wait"].number() == pairs_[1][side].summary["mean_wait"].number();
    };
    const Datum& first = pairs_[0][0].summary;
    if (first_seeds > 1 && !has_no_submissions_ && repeats_itself(0) && repeats_itself(1))
      jitter_ = slight_jitter(first);
    const std::size_t done = jitter_ > 0 ? 1 : first_seeds;
    parallel_for(pairs_.size() - done, [&](std::size_t index) { simulate_pair(done + index); });

    Match match(logged_);
    for (const Pair& pair : pairs_) match.add(pair[0].jobs);
    Datum findings = paired(of_side(0), of_side(1));
    findings.set("seeds", pairs_.size())
        .set("jitter", jitter_)
        .set("logged", first["logged"])
        .set("match", std::move(match).verdict());
    for (std::size_t i = 0; i < groupings_.size(); ++i) findings.set(fmt::format("by_{}", groupings_[i]), by(i));
    return {std::move(pairs_[0][0].jobs), std::move(findings)};
  }

 private:
  struct Side {
    JobTable jobs;
    Datum summary;
    std::vector<std::vector<GroupWaits>> groups;  ///< For each grouping.
  };

  using Pair = std::array<Side, 2>;  ///< The baseline's and the changed one's, under one seed.

  Result simulate(std::size_t side, std::size_t later_seed) {
    Settings settings = scenarios_[side];
    const Scope scenario(settings);
    const Place here{"--seeds", 1};
    const std::int64_t seed = scenario.integer("seed") + static_cast<std::int64_t>(later_seed);
    // Generated jobs stay those of the first seed.
    Log log = with_generated_jobs(scenario, files_);
    settings.set("seed", std::to_string(seed), here);
    if (jitter_ > 0) settings.set("workload.jitter", fmt::format("{}", jitter_), here);
    const Simulation simulation(
        settings, has_no_submissions_ ? workload_of(scenario, {}) : prepare_workload(scenario, std::move(log)));
    if (later_seed == 0 && side == 0) logged_ = simulation.workload().logged;
    return run_model(simulation);
  }

  void simulate_pair(std::size_t seed) {
    Pair pair;
    parallel_for(2, [&](std::size_t side) {
      Result result = simulate(side, seed);
      pair[side] = {std::move(result.jobs), std::move(result.summary)};
    });
    if (edits_jobs_) rename_as_edited(pair[0].jobs, pair[1].jobs);
    for (Side& result : pair) {
      result.summary.set("cut_at_limit", known_or(result.summary["adjusted"]["cut_at_limit"].number(), 0));
      // A job stays in the size that it asked for, whatever it is given.
      JobTable as_asked = result.jobs;
      as_asked.allocated_cores = {};
      for (const std::string_view key : groupings_) result.groups.push_back(waits_by(key, as_asked));
    }
    pair[1].jobs = {};
    pairs_[seed] = std::move(pair);
  }

  [[nodiscard]] std::vector<const Datum*> of_side(std::size_t side) const {
    std::vector<const Datum*> summaries;
    summaries.reserve(pairs_.size());
    for (const Pair& pair : pairs_) summaries.push_back(&pair[side].summary);
    return summaries;
  }

  /// The groups that have jobs in every run, from the one that gains most to the one that loses most.
  [[nodiscard]] Datum by(std::size_t grouping) const {
    std::map<std::string_view, std::array<std::vector<const GroupWaits*>, 2>> groups;
    for (const Pair& pair : pairs_) {
      for (const std::size_t side : {0, 1}) {
        for (const GroupWaits& group : pair[side].groups[grouping]) {
          if (std::isfinite(group.mean_wait)) groups[group.name][side].push_back(&group);
        }
      }
    }
    std::vector<std::pair<double, Datum>> rows;
    for (const auto& [name, sides] : groups) {
      if (sides[0].size() + sides[1].size() < 2 * pairs_.size()) continue;
      const auto change_in = [&, &runs = sides](double GroupWaits::* figure) {
        return change_of(pairs_.size(), [&](std::size_t side, std::size_t run) { return runs[side][run]->*figure; });
      };
      const Change mean = change_in(&GroupWaits::mean_wait);
      const Change p95 = change_in(&GroupWaits::p95_wait);
      Datum row;
      row.set(groupings_[grouping], name.empty() ? Datum() : name).set("jobs", change_in(&GroupWaits::jobs).baseline);
      row.set("baseline", mean.baseline).set("changed", mean.changed).set("difference", mean.difference);
      row.set("noise", mean.noise).set("baseline_p95", p95.baseline).set("changed_p95", p95.changed);
      rows.emplace_back(mean.difference, std::move(row));
    }
    std::ranges::stable_sort(rows, {}, &std::pair<double, Datum>::first);
    Datum list = Datum::list();
    for (auto& [difference, row] : rows) list.push_back(std::move(row));
    return list;
  }

  std::array<Settings, 2> scenarios_;
  const Log& files_;
  std::vector<std::string_view> groupings_;
  bool edits_jobs_ = Scope(scenarios_[1]).table("workload").has("edit");
  bool has_no_submissions_ = has_no_submissions(Scope(scenarios_[1]));
  Seconds jitter_ = 0;
  JobTable logged_;
  std::vector<Pair> pairs_;
};

}  // namespace

bool is_a_change(std::string_view key) {
  const std::string_view section = take_until(key, '.');
  if (section == "workload") return is_one_of(take_until(key, '.'), "edit job load estimates");
  return !is_one_of(section, "seed tz config_files") && !(section == "config" && is_one_of(key, "version"));
}

Seconds slight_jitter(const Datum& summary) {
  const Seconds gap = summary["makespan"].number() / summary["jobs"].number();
  return std::isfinite(gap) ? std::min(minute, gap / 2) : 0;
}

Datum match_with_log(const Workload& workload, const JobTable& runs) {
  Match match(workload.logged);
  match.add(runs);
  return std::move(match).verdict();
}

Result compare(const Settings& baseline, const Settings& changed, const Log& files, std::size_t seeds,
               std::span<const std::string> by) {
  return Comparison(baseline, changed, files, seeds, by).run();
}

}  // namespace gridwright
