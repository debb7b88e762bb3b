#include <gridwright/core/text.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

std::string answer_of(const Datum& tuning) {
  const std::string& verdict = tuning["verdict"].text();
  if (verdict == "infeasible") return "No settings were found that meet the requirements without losing work.";
  if (verdict == "loses_work") return "Do not use these settings: they lose work that the baseline ran.";
  if (verdict == "no_gain") return "There is no reliable gain, so keep the present settings.";
  const Datum& comparison = tuning["comparison"];
  const std::string_view unseen = tuning["split"]["by"].text() == "time" ? "later jobs" : "seeds";
  return fmt::format("On {}, tuning {}.",
                     tuning["tuned"]["test"].is_null() ? "the jobs that it was trained on"
                                                       : fmt::format("{} that the search never saw", unseen),
                     change_text(tuning["objective"]["metric"].text(), comparison["baseline"], comparison["changed"]));
}

void add_settings(Page& page, const Datum& tuning, bool is_anonymous) {
  page.section("The settings");
  Block table("table", "Before and after");
  table.column("Setting", Unit::text).column("Baseline", Unit::text).column("Tuned", Unit::text);
  for (const std::string& key : tuning["best"].keys()) {
    std::vector<Datum> cells{is_anonymous ? anonymous_key(key) : key};
    for (const char* side : {"present", "best"}) {
      const std::string text = setting_text(tuning[side][key]);
      cells.emplace_back(is_anonymous && may_name_someone(key, text) ? "(hidden)" : text);
    }
    table.row(std::move(cells));
  }
  page.add(table);
  if (is_anonymous || !is_one_of(tuning["verdict"].text(), "gain meets_requirements")) return;
  for (const Datum& part : tuning["lines"].items()) {
    const std::string& syntax = part["syntax"].text();
    page.add(listing(syntax == "shell" ? "To run" : "To paste into " + (syntax == "scenario" ? "the scenario" : syntax),
                     part["text"].text()));
  }
}

Block requirements_table(const Datum& tuning) {
  Block table("table", "Requirements");
  table.column("Requirement", Unit::text).column("In", Unit::text).column("Bound", Unit::number);
  table.column("Tuned", Unit::number).column("Holds", Unit::text);
  for (const Datum& requirement : tuning["requirements"].items()) {
    for (const std::string_view part : {"train", "test"}) {
      const Datum& at = requirement[part];
      if (at.is_null()) continue;
      table.row({requirement["text"], part == "train" ? "training" : part, at["bound"], at["value"],
                 at["holds"].number() > 0 ? "yes" : "NO", to_string(unit_of(requirement["metric"].text()))});
    }
  }
  return table;
}

}  // namespace

Block convergence_chart(const Datum& search, std::string_view key, std::string_view label) {
  Block chart("lines", "The best so far");
  chart.column("Evaluations", Unit::count).column(label, Unit::number).with("steps").with("fitted");
  const Datum* last = nullptr;
  for (const Datum& step : search["history"].items()) {
    if (step[key].is_null()) continue;
    chart.row({step["evaluations"], step[key]});
    last = &step;
  }
  if (last == nullptr || !(search["evaluations"].number() > 0)) return {"lines", ""};
  chart.row({search["evaluations"], (*last)[key]});
  if (!search["bound"].is_null())
    chart.with("limits", Datum().push_back(Datum().set("label", "lower bound").set("y", search["bound"])));
  return chart;
}

void describe_tuning(Page& page, const Datum& tuning, bool is_anonymous) {
  const Datum& comparison = tuning["comparison"];
  const std::string& objective = tuning["objective"]["metric"].text();
  page.open("Tuning", answer_of(tuning));
  page.figure(objective, comparison["changed"][objective], "baseline", comparison["baseline"][objective]);
  for (const std::string_view key : split("mean_wait max_wait utilization on_time spent", " ")) {
    if (key != objective) page.figure(key, comparison["changed"][key], "baseline", comparison["baseline"][key]);
  }
  if (tuning["tuned"]["test"].is_null())
    page.caution("Nothing was held back for a test, so other jobs may fare worse.");
  for (const Datum& requirement : tuning["requirements"].items()) {
    if (requirement["test"]["holds"].number() == 0)
      page.caution(requirement["text"].text() + " does not hold in the test.");
  }
  if (comparison["match"]["verdict"].text() == "poor")
    page.caution("The baseline matches the log too poorly to trust.");

  add_settings(page, tuning, is_anonymous);
  add_comparison(page, comparison);
  page.section("The search");
  page.add(convergence_chart(tuning, "score", "Score in training"));
  page.add(requirements_table(tuning));
}

}  // namespace gridwright
