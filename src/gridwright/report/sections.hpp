#pragma once

#include <span>

#include <gridwright/analysis/timeline.hpp>
#include <gridwright/report/page.hpp>
#include <gridwright/report/source.hpp>

// The parts that reports are made of. Each adds nothing if its sources have nothing for it.
namespace gridwright {

/// Jobs as they ran, in a simulation or in the log.
struct Schedule {
  std::string label;
  JobTable runs;
  double cores;
  bool is_logged = false;
};

/// Each source's, and then the log's if it can be set beside them.
std::vector<Schedule> schedules_of(std::span<const Source> sources);

void add_timelines(Page& page, std::span<const Schedule> schedules, const TimeSteps& steps);
void add_waits(Page& page, std::span<const Schedule> schedules);
void add_fair_share(Page& page, const Source& source);
void add_gantt(Page& page, std::span<const Source> sources);

/// Of two or more runs, against the first.
void add_differences(Page& page, std::span<const Source> sources);

/// Of the `comparison` that a summary has when `--set` changed a site.
void add_comparison(Page& page, const Datum& comparison);

/// Bars of the groups that gain or lose most, from records with `key`, `jobs`, `baseline`, `changed`, `difference` and
/// perhaps `noise`, all of one `metric`.
Block gains_chart(std::string_view key, std::span<const Datum> groups, std::string_view metric = "mean_wait");

void add_brokers(Page& page, const Source& source);
void add_network(Page& page, const Source& source);

/// These make a whole page but for its provenance.
void describe_simulations(Page& page, std::span<const Source> sources);

}  // namespace gridwright
