#include <algorithm>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/model/window_bound.hpp>
#include <gridwright/study/workload/selection.hpp>

namespace gridwright {
namespace {

Time read_bound(const Scope& workload, std::string_view name, const Clock& clock, Time otherwise) {
  if (!workload.has(name)) return otherwise;
  return workload.parsed(name, [&](const std::string& bound) { return parse_window_bound(bound, clock); });
}

std::vector<Row> rows_before(std::size_t end) {
  std::vector rows = indices_below<Row>(end);
  return rows;
}

/// A stable sort that is quick where few items are out of place, as after a jitter.
template <class Item, class Less>
void sort_nearly_sorted(std::vector<Item>& items, Less less) {
  constexpr std::size_t most_moves_per_item = 4;
  std::size_t moves = 0;
  for (std::size_t next = 1; next < items.size(); ++next) {
    for (std::size_t i = next; i > 0 && less(items[i], items[i - 1]); --i, ++moves) std::swap(items[i], items[i - 1]);
    if (moves > most_moves_per_item * items.size()) return static_cast<void>(std::ranges::stable_sort(items, less));
  }
}

}  // namespace

std::vector<Setting> selection_settings() {
  using enum SettingType;
  return {
      {"from", text, "", "Measure the jobs submitted at or after this date, or time on the log's clock (`30d`)."},
      {"to", text, "", "And before this one."},
      time_setting("warmup", "",
                   "Jobs of this long before `from`, or else of the log's beginning, are simulated but not measured."),
      {"filter", text, "", "Keep the jobs that match, such as `user = alice,bob and cores >= 64`."},
  };
}

std::string_view unplayable(const JobTable& jobs, Row row) {
  if (!is_known(jobs.runtime[row]) && !is_known(jobs.work[row])) return "never_ran";
  return jobs.cores_asked(row) == 0 ? "no_size" : "";
}

Selection::Selection(const Scope& workload, const JobTable& jobs, const Clock& clock)
    : measured_from_(read_bound(workload, "from", clock, Time::dawn())),
      to_(read_bound(workload, "to", clock, Time::never())) {
  const Seconds warmup = workload.number_or("warmup", 0);
  opening_ = measured_from_ - warmup;
  if (warmup > 0 && !workload.has("from") && jobs.size() > 0)
    measured_from_ = std::ranges::min(jobs.submit.values(), std::less()) + warmup;
  if (measured_from_ >= to_)
    throw workload.error(
        "to", "the window must end after it begins; its end is left out, so March is from 2025-03 to 2025-04");
  if (!workload.has("filter")) return;
  filter_ =
      workload.parsed("filter", [&](const std::string& expression) { return JobFilter(expression, jobs, clock); });
}

inline std::string_view Selection::objection(const JobTable& jobs, Row row) const {
  if (jobs.submit[row] >= to_ || (jobs.submit[row] < opening_ && !(jobs.end[row] > opening_))) return "outside_window";
  if (filter_ && !filter_->matches(jobs, row)) return "filtered_out";
  return unplayable(jobs, row);
}

void Selection::apply(JobTable& jobs, Tally& skipped) const {
  std::vector<Row> rows;
  bool keeps_all = true;
  for (Row row = 0; row < jobs.size(); ++row) {
    if (const std::string_view reason = objection(jobs, row); !reason.empty()) {
      skipped.add(reason);
      if (std::exchange(keeps_all, false)) rows = rows_before(row);
      continue;
    }
    if (!keeps_all) rows.push_back(row);
    if (jobs.submit[row] < opening_)
      jobs.eligible.set(row, std::max(jobs.ready(row), std::min(jobs.start[row], opening_)));
  }
  if (!keeps_all) jobs.keep(rows);
  sort_by_arrival(jobs);
}

/// A file in order keeps its order. In any other, such as a log of ends, job numbers break the ties if there are any.
void sort_by_arrival(JobTable& jobs) {
  const bool is_in_order = std::ranges::is_sorted(jobs.submit.values(), std::less());
  if (is_in_order && jobs.eligible.empty()) return;
  struct Arrival {
    Time ready;
    Row row;
  };
  std::vector<Arrival> arrivals(jobs.size());
  bool goes_by_number = !is_in_order;
  for (Row row = 0; row < jobs.size(); ++row) {
    arrivals[row] = {jobs.ready(row), row};
    goes_by_number = goes_by_number && is_digit(jobs.id[row].front());
  }
  if (std::ranges::is_sorted(arrivals, std::less(), &Arrival::ready) && is_in_order) return;
  sort_nearly_sorted(arrivals, [&](Arrival a, Arrival b) {
    if (a.ready != b.ready) return a.ready < b.ready;
    if (jobs.submit[a.row] != jobs.submit[b.row]) return jobs.submit[a.row] < jobs.submit[b.row];
    return goes_by_number && natural_less(jobs.id[a.row], jobs.id[b.row]);
  });
  std::vector<Row> rows(jobs.size());
  std::ranges::transform(arrivals, rows.begin(), &Arrival::row);
  jobs.keep(rows);
}

}  // namespace gridwright
