#include "tune_text.hpp"

#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>
#include <gridwright/study/sweep/outcome.hpp>

#include "comparison_text.hpp"
#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

bool has_test(const Datum& result) { return !result["tuned"]["test"].is_null(); }
bool is_by_time(const Datum& result) { return result["split"]["by"].text() == "time"; }
std::size_t count_of(const Datum& value) { return static_cast<std::size_t>(value.number()); }

std::string test_name(const Datum& result) {
  if (!has_test(result)) return "the jobs that were trained on";
  return is_by_time(result) ? "the later jobs, which the search never saw" : "seeds that the search never saw";
}

std::string change_text(const Datum& result) {
  const std::string& metric = result["objective"]["metric"].text();
  const Datum& before = result["comparison"]["baseline"][metric];
  const Datum& after = result["comparison"]["changed"][metric];
  if (after.number() == before.number()) return fmt::format("{} stays at {}", metric, figure_text(metric, before));
  const double percent = 100 * (after.number() - before.number()) / std::abs(before.number());
  return fmt::format("{} goes from {} to {}{}", metric, figure_text(metric, before), figure_text(metric, after),
                     std::isfinite(percent) ? fmt::format(" ({:+.0f}%)", percent) : "");
}

std::string verdict_text(const Datum& result) {
  const std::string& verdict = result["verdict"].text();
  if (verdict == "infeasible")
    return "NOT FOUND: no candidate meets the requirements without losing work. This is the nearest.\n";
  if (verdict == "loses_work") {
    return fmt::format("DO NOT USE: on {}, these settings lose work that the baseline ran.\n{}", test_name(result),
                       has_test(result) ? "--train 1 searches on all the jobs.\n" : "");
  }
  const std::string finding = fmt::format("On {}, {}.\n", test_name(result), change_text(result));
  if (verdict == "no_gain") return "No reliable gain: keep the present settings.\n" + finding;
  std::string text = verdict == "gain" ? "" : "These settings meet requirements that the baseline does not.\n";
  text += finding;
  if (!has_test(result)) text += "Nothing was held back for a test, so other jobs may fare worse.\n";
  for (const Datum& requirement : result["requirements"].items()) {
    const Datum& test = requirement["test"];
    if (test["holds"].number() != 0) continue;
    const std::string& metric = requirement["metric"].text();
    text += fmt::format("BUT {} DOES NOT HOLD there: it is {}, against a bound of {}.\n", requirement["text"].text(),
                        figure_text(metric, test["value"]), figure_text(metric, test["bound"]));
  }
  return text;
}

std::string settings_text(const Datum& result) {
  const auto shown = [](const Datum& value) {
    if (value.is_null()) return std::string("not set");
    return value.kind() == Datum::Kind::text ? value.text() : fmt::format("{}", value.number());
  };
  TextTable table;
  table.add({"Setting", "baseline", "tuned"});
  for (const std::string& key : result["best"].keys())
    table.add({key, shown(result["present"][key]), shown(result["best"][key])});
  return table.to_string();
}

std::string figures_text(const Datum& result) {
  const Datum& comparison = result["comparison"];
  std::vector<std::string> metrics{result["objective"]["metric"].text()};
  for (const Datum& requirement : result["requirements"].items()) metrics.push_back(requirement["metric"].text());
  append_all(metrics, usual_metrics(comparison["baseline"]));
  for (const char* count : {"jobs", "lost_jobs"}) {
    if (comparison["changed"][count].number() > 0) metrics.emplace_back(count);
  }
  TextTable table;
  table.add({"", "training", "", has_test(result) ? "test" : "perturbed"});
  table.add({"", "baseline", "tuned", "baseline", "tuned", "change", "noise"});
  for (auto each = metrics.begin(); each != metrics.end(); ++each) {
    const std::string& metric = *each;
    if (std::find(metrics.begin(), each, metric) != each) continue;
    std::vector<std::string> cells{metric};
    for (const Datum* figures :
         {&result["baseline"]["train"], &result["tuned"]["train"], &comparison["baseline"], &comparison["changed"]})
      cells.push_back(figure_text(metric, (*figures)[metric]));
    add_change(cells, metric, comparison["difference"][metric], comparison["noise"][metric]);
    table.add(std::move(cells));
  }
  return table.to_string();
}

std::string method_text(const Datum& result) {
  const std::string& stopped = result["stopped"].text();
  const Datum& comparison = result["comparison"];
  std::string text = fmt::format(
      "{} {}{}: {} broke a requirement, and {} lost work.\n", stopped == "exhausted" ? "Tried all" : "Tried",
      format_count(count_of(result["evaluations"]), "candidate"), stopped == "interrupted" ? " until interrupted" : "",
      format_number(result["rejected"]["requirements"].number()),
      format_number(result["rejected"]["lost_work"].number()));
  text += fmt::format("The columns on the right are means of {}, and noise is the 95% interval of the change.\n",
                      format_count(count_of(comparison["seeds"]), "seed"));
  if (comparison["jitter"].number() > 0) {
    text += fmt::format("This model draws nothing at random, so later seeds delay each job by up to {}.\n",
                        format_duration(comparison["jitter"].number()));
  }
  return text + match_text(comparison["match"], "The baseline");
}

std::string lines_text(const Datum& result) {
  std::string text;
  for (const Datum& part : result["lines"].items()) {
    const std::string& syntax = part["syntax"].text();
    text += syntax == "shell" ? "\nTo run:\n\n"
                              : fmt::format("\nFor {}:\n\n", syntax == "scenario" ? "the scenario" : syntax);
    for (std::string_view rest = part["text"].text(); !rest.empty();) text += printable(take_until(rest, '\n')) + '\n';
  }
  return text;
}

}  // namespace

std::string tune_text(const Datum& result) {
  const bool is_worth_using = is_one_of(result["verdict"].text(), "gain meets_requirements");
  std::string text = fmt::format("{}\n{}\n{}\n", verdict_text(result), settings_text(result), figures_text(result));
  if (!result["comparison"]["by_size"].is_null()) text += gains_text(result["comparison"]) + '\n';
  return text + method_text(result) + (is_worth_using ? lines_text(result) : "");
}

}  // namespace gridwright::cli
