#include <array>
#include <numeric>

#include <gridwright/core/datum_list.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/sweep/fingerprint.hpp>
#include <gridwright/study/sweep/sweep_result.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_baselines_held = 100;
constexpr std::string_view rows_file = "runs.csv";
constexpr std::string_view scenario_file = "scenario.toml";

LongList rows_of(const SweepResult& result) {
  return {"rows", result.row_count(), [&result](std::size_t index) { return result.row(index); }};
}

LongList combinations_of(const SweepResult& result) {
  return {"combinations", result.plan().combinations, [&result](std::size_t i) { return result.combination(i); }};
}

}  // namespace

SweepResult::SweepResult(SweepPlan plan, Journal journal)
    : plan_(std::move(plan)), journal_(std::move(journal)), ranking_(plan_.combinations), ranks_(plan_.combinations) {
  for (std::size_t seed = 0; seed < std::min(plan_.seeds, most_baselines_held); ++seed)
    baselines_.push_back(journal_.outcome(plan_.run(plan_.baseline, seed)));

  std::vector<std::pair<int, double>> standings;
  for (std::size_t column = 0; column < plan_.columns(); ++column) {
    const Datum figures = runs_of(column).figures();
    for (const std::string& metric : figures["mean"].keys()) blank_metrics_.set(metric, {});
    const auto failed = static_cast<std::size_t>(figures["failed"].number());
    if (failures_ == 0) first_error_ = figures["error"].text();
    failures_ += failed;
    standings.emplace_back(failed > 0 ? 2 : static_cast<int>(figures["loses_work"].number()),
                           known_or(plan_.objective.cost(figures["mean"][plan_.objective.metric].number()), forever));
  }
  std::iota(ranking_.begin(), ranking_.end(), 0);
  std::ranges::stable_sort(ranking_, {}, [&](std::uint32_t column) { return standings[column]; });
  for (std::uint32_t place = 0; place < ranking_.size(); ++place) ranks_[ranking_[place]] = place + 1;
}

PairedRuns SweepResult::runs_of(std::size_t column) const {
  PairedRuns runs;
  for (std::size_t seed = 0; seed < plan_.seeds; ++seed) {
    const Datum outcome = journal_.outcome(plan_.run(column, seed));
    if (seed < baselines_.size()) {
      runs.add(outcome, baselines_[seed]);
    } else {
      runs.add(outcome, column == plan_.baseline ? outcome : journal_.outcome(plan_.run(plan_.baseline, seed)));
    }
  }
  return runs;
}

Datum SweepResult::row(std::size_t index) const {
  const std::size_t column = index / plan_.seeds;
  const std::size_t seed = index % plan_.seeds;
  const Datum outcome = journal_.outcome(plan_.run(column, seed));
  const double lost = seed < baselines_.size() ? lost_work(outcome, baselines_[seed])
                                               : lost_work(outcome, journal_.outcome(plan_.run(plan_.baseline, seed)));
  const Datum values = plan_.variants.values(plan_.choice(column));
  Datum row = values;
  row.set("seed", plan_.variants.seed() + static_cast<std::int64_t>(seed));
  // A key that is also a metric, as `cores` is, has one column.
  row.merge(blank_metrics_).merge(outcome["metrics"]).merge(values);
  row.set("loses_work", has_failed(outcome) ? Datum() : lost > 0).set("error", outcome["error"]);
  return row;
}

Datum SweepResult::combination(std::size_t index) const {
  Datum record;
  record.set("values", plan_.variants.values(plan_.choice(index))).set("rank", ranks_[index]);
  record.set("is_baseline", index == plan_.baseline).merge(runs_of(index).figures());
  return record;
}

Datum SweepResult::overview() const {
  Datum keys = Datum::list();
  for (const Axis& axis : plan_.variants.axes()) keys.push_back(axis.key());
  const Datum figures = runs_of(plan_.baseline).figures();
  Datum baseline;
  for (const std::string_view part : {"runs", "failed", "error", "mean", "interval"}) baseline.set(part, figures[part]);
  Datum overview;
  overview.set("kind", "sweep").set("varied", keys).set("seeds", plan_.seeds).set("jitter", plan_.jitter);
  overview.set("runs", row_count()).set("failed", failures_).set("metrics", list_of(blank_metrics_.keys()));
  overview.set("objective",
               Datum().set("metric", plan_.objective.metric).set("maximize", plan_.objective.is_maximized));
  return overview.set("baseline", baseline).set("notices", list_of(plan_.notices));
}

Datum SweepResult::to_datum() const {
  Datum whole = overview();
  for (const LongList& list : {combinations_of(*this), rows_of(*this)}) {
    Datum items = Datum::list();
    for (std::size_t i = 0; i < list.count; ++i) items.push_back(list.item(i));
    whole.set(list.name, std::move(items));
  }
  return whole;
}

void SweepResult::write_json(Output& output) const {
  write_json_lists(std::array{rows_of(*this), combinations_of(*this)}, overview(), output);
}

void SweepResult::write_csv(Output& output) const { write_csv_rows(row_count(), rows_of(*this).item, row(0), output); }

void SweepResult::check_folder(const std::string& folder, const Variants& variants) {
  check_result_folder(folder, std::array{std::string(rows_file), std::string(scenario_file)}, input_paths(variants));
}

std::vector<ResultFile> SweepResult::files() const {
  return {{std::string(rows_file), [this](Output& output) { write_csv(output); }},
          {std::string(scenario_file), [this](Output& output) { output.write(plan_.scenario); }}};
}

void SweepResult::save(const std::string& folder) const {
  write_result_folder(folder, files(), overview(), input_paths(plan_.variants), std::array{combinations_of(*this)});
}

}  // namespace gridwright
