#include <algorithm>

#include <gridwright/analysis/metrics.hpp>
#include <gridwright/study/tune/split.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

constexpr std::size_t fewest_jobs_in_slice = 50;

Log part_of(const Log& log, Time from, Time to) {
  std::vector<Row> rows;
  for (Row row = 0; row < log.jobs.size(); ++row) {
    if (log.jobs.submit[row] >= from && log.jobs.submit[row] < to) rows.push_back(row);
  }
  Log part{.jobs = log.jobs, .format = log.format, .cores = log.cores, .zone = log.zone};
  part.jobs.keep(rows);
  return part;
}

}  // namespace

std::optional<Split> split_by_time(const Log& log, const Workload& whole, double share, std::size_t slices) {
  std::vector<Time> submits(whole.logged.submit.values().begin(), whole.logged.submit.values().end());
  std::ranges::sort(submits, std::less());
  if (submits.empty() || submits.front() == submits.back()) return std::nullopt;

  Log sized = log;
  if (!sized.cores && !whole.jobs.start.empty()) sized.cores = static_cast<std::int32_t>(peak_cores(whole.jobs));
  Split split;
  const bool sets_the_scene = whole.measured_from != Time::dawn();
  const auto between = [&](Time from, Time to) {
    Conditions part;
    if (sets_the_scene && from > submits.front()) part.from = from;
    const Time first = sets_the_scene ? Time::dawn() : from;
    part.jobs = split.logs.emplace_back(std::make_shared<Log>(part_of(sized, first, to))).get();
    return part;
  };
  if (share < 1) {
    // Jobs of one moment stay together, and those of the first are always trained on.
    const Time at_share = submits[static_cast<std::size_t>(share * static_cast<double>(submits.size()))];
    split.boundary = std::max(at_share, *std::ranges::upper_bound(submits, submits.front(), std::less()));
    split.test = between(*split.boundary, Time::never());
  }
  const Time end = split.boundary.value_or(Time::never());
  split.training = between(Time::dawn(), end);

  const std::size_t trained = std::ranges::lower_bound(submits, end, std::less()) - submits.begin();
  slices = std::min(slices, trained / fewest_jobs_in_slice);
  for (std::size_t i = 0; slices > 1 && i < slices; ++i) {
    const Time from = submits[i * trained / slices];
    const Time to = i + 1 < slices ? submits[(i + 1) * trained / slices] : end;
    if (from < to) split.slices.push_back(between(from, to));
  }
  return split;
}

Split split_by_seed(std::size_t slices, bool has_test) {
  Split split;
  for (std::size_t seed = 1; seed <= slices; ++seed) split.slices.push_back({seed});
  if (has_test) split.test = {slices + 1};
  return split;
}

}  // namespace gridwright
