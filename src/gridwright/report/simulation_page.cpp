#include <algorithm>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/core/tally.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

constexpr std::size_t steps_in_a_chart = 480;

std::string text_of(const Datum& summary, std::string_view key) { return figure_text(key, summary[key]); }

std::string counted(const Datum& summary, std::string_view key, std::string_view noun) {
  return format_count(as_count(summary[key]), noun);
}

/// The figures that say most about a kind of run, the first being the one that runs are compared by.
std::string_view leading_keys(const Datum& summary) {
  if (summary["spent"].number() > 0 && !summary["users"].is_null())
    return "spent on_time completion_factor time_utilization budget_utilization makespan";
  if (!summary["users"].is_null()) return "mean_response mean_wait on_time completion_factor time_utilization makespan";
  if (summary["cores"].number() == 0) return "mean_transfer_time transfers failed_transfers transferred_bytes makespan";
  if (!summary["mean_imbalance"].is_null())
    return "mean_response p95_response mean_imbalance moves messages utilization";
  if (!summary["planned_makespan"].is_null()) return "makespan planned_makespan transferred_bytes utilization jobs";
  if (!summary["reads"].is_null()) return "mean_response effective_network_usage replications transferred_bytes jobs";
  return "mean_wait p95_wait max_wait mean_bounded_slowdown utilization jobs";
}

std::string answer_of(const Datum& summary) {
  if (!summary["users"].is_null()) {
    return fmt::format("{} of {} finished on time, at a cost of {}.", text_of(summary, "on_time"),
                       format_count(as_count(summary["jobs"]) + as_count(summary["lost_jobs"]), "job"),
                       text_of(summary, "spent"));
  }
  if (summary["cores"].number() == 0) {
    return fmt::format("{} delivered {} in {}, taking {} each on average.", counted(summary, "transfers", "transfer"),
                       text_of(summary, "transferred_bytes"), text_of(summary, "makespan"),
                       text_of(summary, "mean_transfer_time"));
  }
  if (summary["mean_wait"].is_null()) return "No job ran.";
  if (!summary["planned_makespan"].is_null()) {
    return fmt::format("The workflow of {} takes {}, against {} planned.", counted(summary, "jobs", "task"),
                       text_of(summary, "makespan"), text_of(summary, "planned_makespan"));
  }
  if (leading_keys(summary).starts_with("mean_response")) {
    return fmt::format("Under {}, the mean time from arrival to end of {} on {} is {}.", summary["policy"].text(),
                       counted(summary, "jobs", "job"), counted(summary, "cores", "core"),
                       text_of(summary, "mean_response"));
  }
  const Datum& logged = summary["logged"];
  return fmt::format("Under {}, the mean wait of {} on {} is {}{}.", summary["policy"].text(),
                     counted(summary, "jobs", "job"), counted(summary, "cores", "core"), text_of(summary, "mean_wait"),
                     logged["mean_wait"].is_null() ? "" : "; in the log it was " + text_of(logged, "mean_wait"));
}

void add_figures(Page& page, const Datum& summary, std::string_view beside_label, const Datum& beside,
                 std::string_view keys) {
  for (const std::string_view key : split(keys, " ")) page.figure(key, summary[key], beside_label, beside[key]);
}

/// The best of the other runs, among those that lose no more work than the baseline if there are any.
const Source& best_rival(std::span<const Source> sources, std::string_view key) {
  const double lost = sources.front().summary["lost_core_seconds"].number();
  return *std::ranges::min_element(sources.subspan(1), {}, [&](const Source& source) {
    return std::pair(source.summary["lost_core_seconds"].number() > lost,
                     known_or(source.summary[key].number(), forever));
  });
}

/// "Setting cores = 256", or as much as may be said.
std::string change_name(const Datum& comparison) {
  const std::vector<Datum>& changes = comparison["changes"].items();
  if (changes.empty() || changes.size() > 2) return "The change";
  return "Setting " + changes.front().text() + (changes.size() > 1 ? " and " + changes.back().text() : "");
}

void add_opening(Page& page, std::span<const Source> sources) {
  const Datum& first = sources.front().summary;
  const std::string_view keys = leading_keys(first);
  const std::string_view key = keys.substr(0, keys.find(' '));
  if (sources.size() > 1) {
    const Source& best = best_rival(sources, key);
    page.open(fmt::format("{} runs side by side", sources.size()),
              fmt::format("Against “{}”, “{}” {}{}.", sources.front().label, best.label,
                          change_text(key, first, best.summary), sources.size() > 2 ? ", the best of the others" : ""));
    add_figures(page, best.summary, sources.front().label, first, keys);
  } else if (const Datum& comparison = first["comparison"]; !comparison.is_null()) {
    const bool is_noise = std::abs(comparison["difference"][key].number()) <= comparison["noise"][key].number();
    page.open("A change against the baseline",
              fmt::format("{} {}{}.", change_name(comparison),
                          change_text(key, comparison["baseline"], comparison["changed"]),
                          is_noise ? ", which is within the noise" : ""));
    add_figures(page, comparison["changed"], "baseline", comparison["baseline"], keys);
  } else {
    page.open("Simulation", answer_of(first));
    add_figures(page, first, "logged", first["logged"], keys);
  }
}

void add_cautions(Page& page, const Source& source, bool is_named) {
  const Datum& summary = source.summary;
  const std::string where = is_named ? fmt::format("In “{}”, ", source.label) : "";
  if (summary["lost_jobs"].number() > 0) {
    Tally reasons;
    for (Row row = 0; row < source.jobs.size(); ++row) {
      if (!is_known(source.jobs.start[row]) && !source.jobs.reason[row].empty()) reasons.add(source.jobs.reason[row]);
    }
    page.caution(fmt::format(
        "{}{}, of {} core-hours in all, could not run: {}. The figures leave that out, which flatters them.", where,
        counted(summary, "lost_jobs", "job"), text_of(summary, "lost_core_seconds"), reasons.to_words()));
  }
  const Datum& match = summary["comparison"].is_null() ? summary["match"] : summary["comparison"]["match"];
  if (match["verdict"].text() == "poor")
    page.caution(fmt::format("{}{} replay matches the log too poorly to trust.", where, is_named ? "the" : "The"));
  for (const Datum& job : summary["stuck"].items()) page.caution(fmt::format("{}{} is stuck", where, job.text()));
}

/// Every number of the summaries, with the counts of what was skipped or adjusted.
Block all_figures(std::span<const Source> sources) {
  std::vector<const Datum*> sides;
  Block table("table", "Every figure of the summary");
  table.column("Figure", Unit::text).with("wide").with("folded");
  for (const Source& source : sources) {
    table.column(sources.size() > 1 ? source.label : "Simulated", Unit::number);
    sides.push_back(&source.summary);
  }
  if (const Datum& logged = sources.front().summary["logged"]; !logged.is_null()) {
    table.column("Logged", Unit::number);
    sides.push_back(&logged);
  }
  for (const std::string part : {"", "skipped", "adjusted"}) {
    const auto part_of = [&](const Datum* side) -> const Datum& { return part.empty() ? *side : (*side)[part]; };
    Datum all;
    for (const Datum* side : sides) {
      for (const std::string& key : part_of(side).keys()) {
        if (part_of(side)[key].kind() == Datum::Kind::number && !is_one_of(key, "origin format_version"))
          all.set(key, {});
      }
    }
    for (const std::string& key : all.keys()) {
      std::vector<Datum> cells{part.empty() ? label_of(key) : label_of(part) + ": " + spaced(key)};
      for (const Datum* side : sides) cells.push_back(part_of(side)[key]);
      cells.emplace_back(to_string(part.empty() ? unit_of(key) : Unit::count));
      table.row(std::move(cells));
    }
  }
  return table;
}

}  // namespace

void describe_simulations(Page& page, std::span<const Source> sources) {
  const Source& first = sources.front();
  add_opening(page, sources);
  const auto given = [](const Source& source) {
    return source.summary["jobs"].number() + source.summary["lost_jobs"].number();
  };
  if (std::ranges::any_of(sources, [&](const Source& source) { return given(source) != given(first); }))
    page.caution(
        "These runs were not given the same jobs, so a difference may come from the jobs and not from the rules.");
  for (const Source& source : sources) add_cautions(page, source, sources.size() > 1);

  const std::vector<Schedule> schedules = schedules_of(sources);
  TimeSteps steps{.count = steps_in_a_chart};
  for (const Schedule& schedule : schedules) steps.cover(schedule.runs);
  if (const double origin = first.summary["origin"].number(); is_known(origin) && !steps.is_empty())
    page.set_calendar(origin, Zone(first.summary["zone"].text()), steps.from, steps.to);

  if (sources.size() > 1) {
    add_differences(page, sources);
  } else {
    add_comparison(page, first.summary["comparison"]);
    add_brokers(page, first);
    add_network(page, first);
    add_imbalance(page, first);
  }
  add_timelines(page, schedules, steps);
  add_waits(page, schedules);
  if (sources.size() == 1) add_fair_share(page, first);
  add_gantt(page, sources);
  page.section("All figures");
  page.add(all_figures(sources));
}

}  // namespace gridwright
