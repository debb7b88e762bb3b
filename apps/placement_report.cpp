#include "placement_report.hpp"

#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/text_table.hpp>

namespace gridwright::cli {
namespace {

constexpr std::size_t most_processors_shown = 32;
constexpr std::size_t most_members_shown = 8;

const Roster& items_of(const PlacementProblem& problem) {
  const auto* allocation = std::get_if<Allocation>(&problem);
  return allocation != nullptr ? allocation->modules : std::get<Workflow>(problem).tasks;
}

bool has_tasks(const PlacementProblem& problem) {
  const auto* allocation = std::get_if<Allocation>(&problem);
  return allocation == nullptr || (allocation->traffic.empty() && allocation->objective == Objective::bottleneck);
}

std::string_view noun_of(const PlacementProblem& problem) { return has_tasks(problem) ? "task" : "module"; }

std::string objective_name(const PlacementProblem& problem) {
  if (has_tasks(problem)) return "Makespan";
  return std::get<Allocation>(problem).objective == Objective::total ? "Total cost" : "Busiest processor";
}

/// The share of the objective that a better placement might save.
double gap_of(const Outcome& outcome) {
  return outcome.is_optimal() ? 0 : 1 - outcome.bound / outcome.placement.objective;
}

std::string gap_text(const Outcome& outcome) {
  if (!outcome.is_feasible()) return "";
  return outcome.is_optimal() ? "optimal" : fmt::format("{:.2f}%", std::ceil(1e4 * gap_of(outcome)) / 100);
}

std::string members_text(const Roster& items, const std::vector<std::size_t>& members) {
  constexpr std::size_t widest = 48;
  std::string text;
  for (std::size_t shown = 0; shown < members.size(); ++shown) {
    if (shown == most_members_shown || text.size() > widest)
      return fmt::format("{} and {} more", text, members.size() - shown);
    text += (shown == 0 ? "" : " ") + items.label(members[shown]);
  }
  return text;
}

std::string processors_text(const PlacementProblem& problem, const Placement& placement) {
  const Roster& processors = processors_of(problem);
  std::vector<std::vector<std::size_t>> members(processors.count);
  for (std::size_t item = 0; item < placement.assignment.size(); ++item)
    members[placement.assignment[item]].push_back(item);
  const auto* allocation = std::get_if<Allocation>(&problem);
  const Matrix& execution = allocation != nullptr ? allocation->execution : std::get<Workflow>(problem).execution;
  const auto limits = allocation != nullptr ? std::span(allocation->limits) : std::span<const ResourceLimit>();

  TextTable table(2);
  std::vector<std::string> heading{"processor", fmt::format("{}s", noun_of(problem))};
  if (!execution.empty()) heading.emplace_back("execution");
  for (const ResourceLimit& limit : limits) heading.push_back(limit.name == "modules" ? "count" : limit.name);
  table.add(heading);
  for (std::size_t p = 0; p < std::min(processors.count, most_processors_shown); ++p) {
    const auto sum = [&](const auto& amount_of) {
      double total = 0;
      for (const std::size_t item : members[p]) total += amount_of(item);
      return format_cost(total);
    };
    if (!placement.start.empty())
      std::ranges::stable_sort(members[p], {}, [&](std::size_t task) { return placement.start[task]; });
    std::vector<std::string> row{processors.label(p), members_text(items_of(problem), members[p])};
    if (!execution.empty()) row.push_back(sum([&](std::size_t item) { return execution[item][p]; }));
    for (const ResourceLimit& limit : limits) {
      row.push_back(sum([&](std::size_t item) { return limit.need[item]; }));
      if (limit.capacity[p] != impossible) row.back() += " of " + format_cost(limit.capacity[p]);
    }
    table.add(std::move(row));
  }
  const bool is_whole = processors.count <= most_processors_shown && placement.start.empty() &&
                        std::ranges::max(members, {}, &std::vector<std::size_t>::size).size() <= most_members_shown;
  return table.to_string() + (is_whole ? "" : fmt::format("\n--format csv lists every {}.\n", noun_of(problem)));
}

std::string effort_text(const Outcome& outcome, bool is_timed) {
  std::string text = outcome.method;
  if (outcome.evaluations > 0)
    text += ", " + format_count(outcome.evaluations, outcome.method == "exact" ? "node" : "evaluation");
  if (is_timed) text += fmt::format(", {:.2f} s", outcome.elapsed);
  if (outcome.stopped == StopReason::time) text += ", until time ran out";
  if (outcome.stopped == StopReason::stall) text += ", until it stalled";
  if (outcome.stopped == StopReason::interrupted) text += ", until interrupted";
  return text;
}

template <class Values>
Datum list_of(const Values& values) {
  Datum list = Datum::list();
  for (const auto value : values) list.push_back(value);
  return list;
}

}  // namespace

const Roster& processors_of(const PlacementProblem& problem) {
  const auto* allocation = std::get_if<Allocation>(&problem);
  return allocation != nullptr ? allocation->processors : std::get<Workflow>(problem).processors.roster;
}

std::string format_cost(double cost) {
  if (cost == std::floor(cost) || cost >= 1e5) return format_number(cost);
  return cost < 1000 ? fmt::format("{:.6g}", cost) : format_number(cost, cost < 1e4 ? 2 : 1);
}

Datum outcome_figures(const Outcome& outcome, bool is_timed) {
  Datum figures;
  figures.set("method", outcome.method)
      .set("objective", outcome.placement.objective)
      .set("bound", outcome.bound)
      .set("gap", outcome.is_feasible() ? Datum(gap_of(outcome)) : Datum())
      .set("optimal", outcome.is_optimal())
      .set("evaluations", outcome.evaluations)
      .set("stopped", outcome.stopped ? name_of(*outcome.stopped) : "finished");
  if (is_timed) figures.set("seconds", outcome.elapsed);
  return figures;
}

Datum history_rows(const Outcome& outcome, bool is_timed) {
  Datum rows = Datum::list();
  for (const Milestone& step : outcome.history) {
    Datum row;
    row.set("evaluations", step.evaluations).set("objective", step.score.cost);
    rows.push_back(is_timed ? row.set("seconds", step.elapsed) : row);
  }
  return rows;
}

Datum outcome_record(const Outcome& outcome, bool is_timed) {
  Datum record = outcome_figures(outcome, is_timed);
  record.set("audit", "passed").set("assignment", list_of(outcome.placement.assignment));
  if (!outcome.placement.start.empty()) record.set("start", list_of(outcome.placement.start));
  record.set("history", history_rows(outcome, is_timed));
  return record;
}

std::string assignment_csv(const PlacementProblem& problem, const Placement& placement) {
  const auto* workflow = std::get_if<Workflow>(&problem);
  std::string text = fmt::format("{},processor{}\n", noun_of(problem), workflow != nullptr ? ",start,end" : "");
  for (std::size_t item = 0; item < placement.assignment.size(); ++item) {
    const std::int32_t processor = placement.assignment[item];
    append_csv_text(text, items_of(problem).label(item));
    append_csv_text(text += ',', processors_of(problem).label(processor));
    if (workflow != nullptr) {
      append_csv_number(text += ',', placement.start[item]);
      append_csv_number(text += ',', placement.start[item] + workflow->execution[item][processor]);
    }
    text += '\n';
  }
  return text;
}

std::string outcome_text(const PlacementProblem& problem, const Outcome& outcome, bool is_timed) {
  TextTable figures(2);
  figures.add({"Problem", fmt::format("{} on {}", format_count(items_of(problem).count, noun_of(problem)),
                                      format_count(processors_of(problem).count, "processor"))});
  figures.add({objective_name(problem), format_cost(outcome.placement.objective)});
  figures.add({"Lower bound", format_cost(outcome.bound) +
                                  (outcome.is_optimal() ? ", so this is optimal"
                                                        : ", so at most " + gap_text(outcome) + " can be saved")});
  figures.add({"Method", effort_text(outcome, is_timed)});
  return figures.to_string() + '\n' + processors_text(problem, outcome.placement);
}

std::string comparison_text(const std::vector<Outcome>& outcomes, bool is_timed) {
  TextTable table;
  table.add({"method", "objective", "bound", "gap", "evaluations", is_timed ? "seconds" : ""});
  for (const Outcome& outcome : outcomes) {
    table.add({outcome.method, outcome.is_feasible() ? format_cost(outcome.placement.objective) : "none found",
               format_cost(outcome.bound), gap_text(outcome),
               outcome.evaluations > 0 ? format_number(static_cast<double>(outcome.evaluations)) : "",
               is_timed ? fmt::format("{:.2f}", outcome.elapsed) : ""});
  }
  return table.to_string();
}

}  // namespace gridwright::cli
