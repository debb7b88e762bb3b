#include <algorithm>
#include <cmath>

#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/volumes/timeline_figures.hpp>

namespace gridwright {
namespace {

/// Of records with the same keys, key by key. Nulls are left out.
Datum mean_of(const std::vector<Datum>& values) {
  const Datum& first = values.front();
  if (first.kind() != Datum::Kind::record) {
    double sum = 0;
    double count = 0;
    for (const Datum& value : values) {
      sum += value.is_null() ? 0 : value.number();
      count += value.is_null() ? 0 : 1;
    }
    return count > 0 ? Datum(sum / count) : Datum();
  }
  Datum mean;
  for (const std::string& key : first.keys()) {
    std::vector<Datum> column;
    std::ranges::transform(values, std::back_inserter(column), [&](const Datum& value) { return value[key]; });
    mean.set(key, mean_of(column));
  }
  return mean;
}

Datum figures_of(const PoolSample& sample, std::size_t pools) {
  Datum figures;
  figures.set("pools_in_use", sample.pools_in_use)
      .set("share_in_use", static_cast<double>(sample.pools_in_use) / static_cast<double>(pools))
      .set("mean_fill", sample.mean_fill)
      .set("placed", sample.requests - sample.rejected)
      .set("rejected", sample.rejected)
      .set("violated", sample.violated);
  return figures;
}

}  // namespace

Datum rejections_by_filter(std::span<const Verdict> verdicts) {
  std::array<std::size_t, volume_filter_names.size()> counts{};
  for (const Verdict& verdict : verdicts) {
    if (verdict.pool == unplaced) ++counts[static_cast<std::size_t>(verdict.stopped_by)];
  }
  Datum record;
  for (std::size_t i = 0; i < counts.size(); ++i) record.set(volume_filter_names[i], counts[i]);
  return record;
}

void TimelineFigures::add(const Storage& storage, const Timeline& timeline) {
  samples_.resize(timeline.samples.size());
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    const PoolSample& sample = timeline.samples[i];
    samples_[i].push_back(Datum()
                              .set("requests", sample.requests)
                              .set("time", sample.time)
                              .merge(figures_of(sample, storage.pools.size())));
  }
  Seconds delays = 0;
  Seconds longest = 0;
  for (std::size_t i = 0; i < timeline.verdicts.size(); ++i) {
    const Seconds delay = timeline.decided[i] - storage.volumes[timeline.verdicts[i].volume].arrival;
    delays += delay;
    longest = std::max(longest, delay);
  }
  runs_.emplace_back(figures_of(timeline.samples.back(), storage.pools.size()))
      .set("mean_pools_in_use", timeline.mean_pools_in_use)
      .set("peak_pools_in_use", timeline.peak_pools_in_use)
      .set("mean_delay", delays / static_cast<double>(timeline.verdicts.size()))
      .set("max_delay", longest)
      .set("cinder_would_fail", timeline.unweighable)
      .set("rejected_by", rejections_by_filter(timeline.verdicts));
}

Datum TimelineFigures::means() const { return mean_of(runs_); }

void TimelineFigures::add_curve(const std::string& scheduler, Datum& rows) const {
  for (const std::vector<Datum>& runs : samples_)
    rows.push_back(Datum().set("scheduler", scheduler).merge(mean_of(runs)));
}

void write_timelines(const Storage& storage, std::span<const NamedTimeline> timelines, Output& output) {
  const std::size_t requests = timelines.front().timeline.verdicts.size();
  const auto row_at = [&](std::size_t position) {
    const auto& [scheduler, timeline] = timelines[position / requests];
    const Verdict& verdict = timeline.verdicts[position % requests];
    const Seconds decided = timeline.decided[position % requests];
    const Volume& volume = storage.volumes[verdict.volume];
    const bool is_placed = verdict.pool != unplaced;
    Datum row;
    row.set("scheduler", scheduler).set("id", storage.id_of(verdict.volume)).set("size_gb", volume.size);
    row.set("iops", volume.iops).set("throughput", volume.throughput).set("arrival", volume.arrival);
    row.set("decided", decided).set("deleted", is_placed ? decided + volume.lifetime : forever);
    row.set("pool", is_placed ? storage.pools[verdict.pool].name : "");
    row.set("rejected_by", is_placed ? "" : name_of(verdict.stopped_by));
    row.set("violated", static_cast<bool>(timeline.was_violated[verdict.volume]));
    return row;
  };
  write_csv_rows(timelines.size() * requests, row_at, row_at(0), output);
}

}  // namespace gridwright
