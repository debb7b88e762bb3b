#pragma once

#include <gridwright/formats/output.hpp>
#include <gridwright/storage/timeline.hpp>

namespace gridwright {

/// How many of the verdicts each filter stopped; 0 for the filters that stopped none.
Datum rejections_by_filter(std::span<const Verdict> verdicts);

/// The figures of one scheduler, as means over its runs.
class TimelineFigures {
 public:
  void add(const Storage& storage, const Timeline& timeline);

  [[nodiscard]] Datum means() const;

  /// Adds a row for each sample to a list.
  void add_curve(const std::string& scheduler, Datum& rows) const;

 private:
  std::vector<Datum> runs_;
  std::vector<std::vector<Datum>> samples_;  ///< By sample and run.
};

struct NamedTimeline {
  std::string scheduler;
  Timeline timeline;
};

/// CSV, with a row for each request under each scheduler.
void write_timelines(const Storage& storage, std::span<const NamedTimeline> timelines, Output& output);

}  // namespace gridwright
