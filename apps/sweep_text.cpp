#include "sweep_text.hpp"

#include <span>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

constexpr std::size_t most_rows = 60;

std::string mark_of(const Datum& combination, const std::string& metric) {
  if (combination["failed"].number() > 0) return "failed";
  if (combination["loses_work"].number() > 0) return "loses work";
  if (combination["is_baseline"].number() > 0) return "baseline";
  if (combination["difference"][metric].number() == 0) return "same";
  return combination["within_noise"][metric].number() > 0 ? "within noise" : "";
}

void add_figures(std::vector<std::string>& cells, const SweepPlan& plan, const Datum& figures) {
  const std::string& metric = plan.objective.metric;
  const auto add_with_spread = [&](std::string_view sign, const Datum& value, const Datum& spread) {
    cells.push_back(std::string(sign) + figure_text(metric, value));
    if (plan.seeds > 1) cells.push_back(spread.is_null() ? "" : "±" + figure_text(metric, spread));
  };
  add_with_spread("", figures["mean"][metric], figures["interval"][metric]);
  const Datum& difference = figures["difference"][metric];
  if (difference.is_null() || difference.number() == 0) {
    cells.resize(cells.size() + (plan.seeds > 1 ? 2 : 1));
  } else {
    add_with_spread(difference.number() > 0 ? "+" : "", difference, figures["noise"][metric]);
  }
  for (const std::string& other : plan.shown) cells.push_back(figure_text(other, figures["mean"][other]));
}

std::vector<std::string> heading_of(const SweepPlan& plan) {
  std::vector<std::string> heading{"rank"};
  for (const Axis& axis : plan.variants.axes()) heading.push_back(axis.key());
  for (const std::string& name : {plan.objective.metric, std::string("change")}) {
    heading.push_back(name);
    if (plan.seeds > 1) heading.emplace_back("95%");
  }
  append_all(heading, plan.shown);
  return heading;
}

}  // namespace

std::string sweep_text(const SweepResult& result) {
  const SweepPlan& plan = result.plan();
  const std::vector<Axis>& axes = plan.variants.axes();
  TextTable table(1 + axes.size());
  table.add(heading_of(plan));
  std::string errors;
  bool some_lose_work = false;
  const std::span shown = std::span(result.ranking()).first(std::min(plan.combinations, most_rows));
  for (const std::uint32_t index : shown) {
    const Datum combination = result.combination(index);
    std::vector<std::string> cells{figure_text("rank", combination["rank"])};
    const Choice choice = plan.choice(index);
    for (std::size_t i = 0; i < axes.size(); ++i) cells.push_back(axes[i].value(choice[i]));
    add_figures(cells, plan, combination);
    cells.push_back(mark_of(combination, plan.objective.metric));
    some_lose_work = some_lose_work || combination["loses_work"].number() > 0;
    if (!combination["error"].is_null())
      errors += fmt::format("Rank {} failed: {}\n", cells.front(), printable(combination["error"].text()));
    table.add(std::move(cells));
  }
  if (!contains(shown, plan.baseline)) {
    std::vector<std::string> cells(1 + axes.size());
    add_figures(cells, plan, result.overview()["baseline"]);
    cells.emplace_back("baseline");
    table.add(std::move(cells));
  }

  std::string text = fmt::format("{} with {}, the {} {} first\n\n{}\n", format_count(plan.combinations, "combination"),
                                 format_count(plan.seeds, "seed"), plan.objective.is_maximized ? "highest" : "lowest",
                                 plan.objective.metric, table.to_string());
  if (shown.size() < plan.combinations)
    text += fmt::format("These are the first {}; --format csv has them all.\n", shown.size());
  text += plan.seeds > 1 ? "The change is from the baseline, seed by seed. Intervals are those of the mean.\n"
                         : "One seed cannot tell a change from noise; --seeds 10 can.\n";
  if (some_lose_work) text += "Losing work that the baseline ran flatters the figures, so those that do rank last.\n";
  return text + errors;
}

}  // namespace gridwright::cli
