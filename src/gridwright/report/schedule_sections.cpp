#include <algorithm>
#include <array>
#include <map>

#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/parallel.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_bars = 12;

Block& add_series(Block& block, std::span<const Schedule> schedules, Unit unit) {
  for (const Schedule& schedule : schedules) block.column(schedule.label, unit, schedule.is_logged ? "reference" : "");
  return block;
}

/// Puts a table on another's clock.
JobTable shifted(JobTable runs, Seconds shift) {
  if (!is_known(shift) || shift == 0) return runs;
  for (Column<Time>* column : {&runs.submit, &runs.eligible, &runs.start, &runs.end}) {
    for (Time& time : column->edit()) time = time + shift;
  }
  return runs;
}

Block wait_distribution(std::span<const Schedule> schedules) {
  constexpr auto coarse =
      std::to_array<Seconds>({0, minute, 10 * minute, hour, 4 * hour, 12 * hour, day, 3 * day, 7 * day});
  constexpr auto fine = std::to_array<Seconds>({0, 0.01, 0.1, 1, 3, 10, 30, minute, 10 * minute});
  const auto has_long_waits = [&](const Schedule& schedule) { return wait_shares(schedule.runs, fine).back() > 0; };
  const std::span<const Seconds> bounds = std::ranges::any_of(schedules, has_long_waits) ? coarse : fine;
  std::vector<std::vector<double>> shares;
  std::size_t used = 0;
  for (const Schedule& schedule : schedules) {
    const std::vector<double>& own = shares.emplace_back(wait_shares(schedule.runs, bounds));
    for (std::size_t bin = 0; bin < own.size(); ++bin) used = own[bin] > 0 ? std::max(used, bin + 1) : used;
  }
  Block bars("bars", "How long jobs wait");
  add_series(bars.column("Wait", Unit::text), schedules, Unit::share).with("axis", "Jobs").with("upright");
  for (std::size_t bin = 0; bin < used && used > 1; ++bin) {
    const bool is_last = bin == bounds.size();
    std::vector<Datum> cells{bin == 0 ? "none"
                                      : (is_last ? ">" : "≤") + format_duration(bounds[is_last ? bin - 1 : bin])};
    for (const std::vector<double>& own : shares) cells.emplace_back(own[bin]);
    bars.row(std::move(cells));
  }
  return bars;
}

/// `groups` has the result of `waits_by` for each schedule.
Block group_waits_chart(std::string_view key, std::span<const Schedule> schedules,
                        std::span<const std::vector<GroupWaits>> groups) {
  Block bars("bars", key == "size" ? "Mean wait by size of job" : fmt::format("Mean wait by {}", key));
  add_series(bars.column(label_of(key), Unit::text), schedules, Unit::duration).with("axis", "Mean wait");
  std::vector<const GroupWaits*> shown;
  for (const GroupWaits& group : groups.front()) shown.push_back(&group);
  if (shown.size() < 2 || std::ranges::none_of(shown, [](const GroupWaits* group) { return group->mean_wait > 0; }))
    return bars;
  if (key == "size") {
    bars.with("upright");
  } else {
    std::ranges::stable_sort(shown, std::greater(), &GroupWaits::core_seconds);
    if (shown.size() > most_bars) {
      bars.note(fmt::format("The {} that used most, of {}.", most_bars, format_count(shown.size(), key)));
      shown.resize(most_bars);
    }
  }
  for (const GroupWaits* group : shown) {
    std::vector<Datum> cells{group->name.empty() ? "(none)" : group->name};
    for (const std::vector<GroupWaits>& side : groups) {
      const auto same = std::ranges::find(side, group->name, &GroupWaits::name);
      cells.push_back(same == side.end() ? Datum() : same->mean_wait);
    }
    bars.row(std::move(cells));
  }
  return bars;
}

}  // namespace

std::vector<Schedule> schedules_of(std::span<const Source> sources) {
  const Source& first = sources.front();
  const char* const own_label = first.summary["comparison"].is_null() ? "Simulated" : "Changed, first seed";
  std::vector<Schedule> schedules;
  for (const Source& source : sources) {
    const Seconds shift = source.summary["origin"].number() - first.summary["origin"].number();
    schedules.push_back(
        {sources.size() > 1 ? source.label : own_label, shifted(source.jobs, shift), source.summary["cores"].number()});
  }
  if (first.baseline.size() > 0)
    schedules.push_back(
        {"Baseline, first seed", first.baseline, first.summary["comparison"]["baseline"]["cores"].number()});
  const Datum& logged = first.summary["logged"];
  if (logged.is_null()) return schedules;
  // Under a scaled load, the results no longer have the logged submit times.
  Settings scenario = scenario_of(first);
  if (Scope(scenario).table("workload").number("load") != 1) return schedules;
  const double cores = logged["core_seconds"].number() / logged["makespan"].number() / logged["utilization"].number();
  schedules.push_back({"Logged", logged_schedule(first.jobs), cores, true});
  return schedules;
}

void add_timelines(Page& page, std::span<const Schedule> schedules, const TimeSteps& steps) {
  if (steps.is_empty()) return;
  std::vector<Occupancy> timelines;
  for (const Schedule& schedule : schedules) timelines.push_back(occupancy_of(schedule.runs, steps));
  Block busy("lines", "Utilization");
  Block queue("lines", "Queue length");
  add_series(busy.column("Time", Unit::time), schedules, Unit::share).with("axis", "Cores in use");
  add_series(queue.column("Time", Unit::time), schedules, Unit::number).with("axis", "Jobs waiting");
  for (std::size_t step = 0; step < steps.count; ++step) {
    std::vector<Datum> shares{steps.start(step).seconds()};
    std::vector<Datum> lengths = shares;
    for (std::size_t side = 0; side < schedules.size(); ++side) {
      shares.emplace_back(rounded(timelines[side].busy_cores[step] / schedules[side].cores));
      lengths.emplace_back(rounded(timelines[side].waiting_jobs[step]));
    }
    busy.row(std::move(shares));
    queue.row(std::move(lengths));
  }
  page.section("Over time");
  const std::string note = fmt::format("Each point is the mean of {}.", format_duration(steps.length()));
  page.add(busy.with("wide").note(note));
  const auto has_queue = [](const Occupancy& timeline) { return std::ranges::max(timeline.waiting_jobs) > 0; };
  if (std::ranges::any_of(timelines, has_queue)) page.add(queue.with("wide").note(note));
}

void add_waits(Page& page, std::span<const Schedule> schedules) {
  constexpr std::array<std::string_view, 4> keys{"size", "user", "queue", "account"};
  const std::size_t sides = schedules.size();
  std::vector<std::vector<GroupWaits>> groups(keys.size() * sides);
  parallel_for(groups.size(), [&](std::size_t i) { groups[i] = waits_by(keys[i / sides], schedules[i % sides].runs); });
  page.section("Who waits");
  page.add(wait_distribution(schedules));
  for (std::size_t key = 0; key < keys.size(); ++key)
    page.add(group_waits_chart(keys[key], schedules, std::span(groups).subspan(key * sides, sides)));
}

void add_fair_share(Page& page, const Source& source) {
  page.section("Fair share");
  for (const std::string_view key : {"account", "user", "group", "queue", "qos"}) {
    std::map<std::string, double> targets;
    for (const Datum& target : source.summary["share_targets"].items()) {
      if (!target[key].is_null()) targets[target[key].text()] = target["target"].number();
    }
    if (targets.empty()) continue;
    const auto everyone_else = targets.extract("");
    std::map<std::string, double> used;
    for (const GroupWaits& group : waits_by(key, source.jobs)) {
      used[group.name] = group.core_seconds / source.summary["core_seconds"].number();
      if (everyone_else && !group.name.empty()) targets.try_emplace(group.name, everyone_else.mapped());
    }
    std::vector<std::pair<std::string, double>> order(targets.begin(), targets.end());
    std::ranges::stable_sort(order, std::greater(),
                             [&](const auto& at) { return std::max(used[at.first], at.second); });
    Block bars("bars", fmt::format("Use against target, by {}", key));
    bars.column(label_of(key), Unit::text).column("Used", Unit::share).column("Target", Unit::share, "reference");
    if (order.size() > most_bars) bars.note(fmt::format("The largest {} of {}.", most_bars, order.size()));
    order.resize(std::min(order.size(), most_bars));
    for (const auto& [name, target] : order) bars.row({name, used[name], target});
    page.add(bars.with("axis", "Share of all core-hours"));
  }
}

}  // namespace gridwright
