#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/analysis/percentiles.hpp>

namespace gridwright {
namespace {

/// One figure over many jobs.
class Sample {
 public:
  explicit Sample(std::size_t most)
      : memory_(allocate_column(most * sizeof(double))), values_(static_cast<double*>(memory_.get())) {}

  void add(double value) {
    values_[count_++] = value;
    sum_ += value;
    most_ = std::max(most_, value);
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double mean() const { return sum_ / static_cast<double>(count_); }
  [[nodiscard]] double percentile(double share) { return percentiles({values_, count_}, {&share, 1}).front(); }

  void describe(std::string_view name, Datum& figures) {
    constexpr std::array shares{0.5, 0.9, 0.95, 0.99};
    constexpr std::array<std::string_view, 4> prefixes{"median_", "p90_", "p95_", "p99_"};
    figures.set("mean_" + std::string(name), mean());
    const std::vector<double> values = percentiles({values_, count_}, shares);
    for (std::size_t i = 0; i < shares.size(); ++i) figures.set(std::string(prefixes[i]) += name, values[i]);
    figures.set("max_" + std::string(name), count_ > 0 ? most_ : unknown<double>);
  }

 private:
  std::shared_ptr<void> memory_;
  double* values_;
  std::size_t count_ = 0;
  double sum_ = 0;
  double most_ = 0;
};

/// The figures of some rows of a schedule.
struct Totals {
  Totals(const JobTable& runs, const auto& rows) : waits(rows.size()), responses(rows.size()), slowdowns(rows.size()) {
    for (const Row row : rows) add(runs, row);
  }

  void add(const JobTable& runs, Row row) {
    const Time start = runs.start[row];
    const Time end = runs.end[row];
    if (!is_known(end - start)) return;
    const Seconds ran = end - start - known_or(runs.suspended[row], 0);
    core_seconds += ran * runs.cores_held(row);
    first_submit = std::min(first_submit, runs.submit[row]);
    last_end = std::max(last_end, end);
    if (runs.state[row] == JobState::requeued) return;

    // A log's clocks can disagree enough to start a job before it is submitted.
    const Seconds wait = std::max(start - runs.ready(row), 0.0);
    const Seconds response = wait + std::max(end - start, 0.0);
    waits.add(wait);
    responses.add(response);
    slowdowns.add(std::max(response / std::max(ran, slowdown_bound), 1.0));
  }

  /// Adds the figures to a record.
  Datum described(Datum figures = {}) {
    figures.set("jobs", waits.count());
    waits.describe("wait", figures);
    responses.describe("response", figures);
    slowdowns.describe("bounded_slowdown", figures);
    return figures.set("core_seconds", core_seconds);
  }

  Sample waits;
  Sample responses;
  Sample slowdowns;
  double core_seconds = 0;
  Time first_submit = Time::never();
  Time last_end = Time::dawn();
};

/// Calls `take(label, totals)` for each group that has jobs, in the groups' order.
void measure_groups(const JobTable& runs, std::string_view key, const auto& take) {
  const Groups groups = group_jobs(runs, key);
  std::vector<std::vector<Row>> members(groups.labels.size());
  for (Row row = 0; row < runs.size(); ++row) members[groups.of_row[row]].push_back(row);
  for (std::size_t group = 0; group < members.size(); ++group) {
    if (!members[group].empty()) take(groups.labels[group], Totals(runs, members[group]));
  }
}

}  // namespace

Datum schedule_metrics(const JobTable& runs, double cores) {
  Totals totals(runs, std::views::iota(Row{0}, static_cast<Row>(runs.size())));
  const Seconds makespan = totals.last_end - totals.first_submit;
  return totals.described().set("utilization", totals.core_seconds / (cores * makespan)).set("makespan", makespan);
}

Datum metrics_by(std::string_view key, const JobTable& runs, const JobTable& logged) {
  std::map<std::string, Datum> really;
  if (!logged.start.empty())
    measure_groups(logged, key, [&](const std::string& label, Totals totals) { really[label] = totals.described(); });
  Datum records = Datum::list();
  measure_groups(runs, key, [&](const std::string& label, Totals totals) {
    Datum record = totals.described(Datum().set(key, label.empty() ? Datum() : label));
    if (const auto found = really.find(label); found != really.end()) record.set("logged", found->second);
    records.push_back(std::move(record));
  });
  return records;
}

std::vector<GroupWaits> waits_by(std::string_view key, const JobTable& runs) {
  std::vector<GroupWaits> groups;
  measure_groups(runs, key, [&](const std::string& label, Totals totals) {
    Sample& waits = totals.waits;
    groups.push_back(
        {label, static_cast<double>(waits.count()), waits.mean(), waits.percentile(0.95), totals.core_seconds});
  });
  return groups;
}

double peak_cores(const JobTable& runs) {
  double peak = 0;
  std::vector<std::pair<double, double>> changes;
  for (Row row = 0; row < runs.size(); ++row) {
    peak = std::max<double>(peak, runs.cores_asked(row));
    if (!(runs.end[row] > runs.start[row])) continue;
    changes.emplace_back(runs.start[row].seconds(), runs.cores_held(row));
    changes.emplace_back(runs.end[row].seconds(), -runs.cores_held(row));
  }
  std::ranges::sort(changes);
  double in_use = 0;
  for (const auto& [time, change] : changes) peak = std::max(peak, in_use += change);
  return peak;
}

}  // namespace gridwright
