#pragma once

#include <span>

#include <gridwright/analysis/timeline.hpp>
#include <gridwright/report/page.hpp>
#include <gridwright/report/source.hpp>

// The parts that reports are made of. Each adds nothing if its sources have nothing for it.
namespace gridwright {

/// The figures that runs are usually compared by.
inline constexpr std::string_view compared_keys =
    "jobs lost_jobs mean_wait median_wait p95_wait max_wait mean_response mean_bounded_slowdown utilization makespan "
    "on_time spent mean_transfer_time";

/// "the mean wait"
std::string in_words(std::string_view key);

/// "lowers the mean wait by 12%, from 1 h to 53 min", of two summaries.
std::string change_text(std::string_view key, const Datum& before, const Datum& after);

/// Jobs as they ran, in a simulation or in the log.
struct Schedule {
  std::string label;
  JobTable runs;
  double cores;
  bool is_logged = false;
};

/// Each source's, then the baseline's of a change, and the log's if it can be set beside them.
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

void add_imbalance(Page& page, const Source& source);

/// Of a search's `history`, whose steps have `evaluations` and `key`.
Block convergence_chart(const Datum& search, std::string_view key, std::string_view label);

/// These make a whole page but for its provenance.
void describe_simulations(Page& page, std::span<const Source> sources);
void describe_volumes(Page& page, std::span<const Source> sources);
void describe_sweep(Page& page, const Datum& sweep, bool is_anonymous);
void describe_tuning(Page& page, const Datum& tuning, bool is_anonymous);
void describe_placement(Page& page, const Datum& result);

}  // namespace gridwright
