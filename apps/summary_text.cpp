#include "summary_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/tally.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

namespace gridwright::cli {
namespace {

struct Figure {
  std::string_view key;
  std::string_view label;
};

constexpr std::string_view overall_keys =
    "mean_wait median_wait p90_wait p95_wait p99_wait max_wait mean_response mean_bounded_slowdown utilization "
    "makespan";

constexpr auto group_figures = std::to_array<Figure>({
    {"jobs", "jobs"},
    {"core_seconds", "core-hours"},
    {"mean_wait", "mean wait"},
    {"median_wait", "median wait"},
    {"p95_wait", "95% wait"},
    {"mean_bounded_slowdown", "slowdown"},
});

/// Shown if the model has them.
constexpr std::string_view model_keys =
    "on_time spent time_utilization completion_factor budget_utilization throughput mean_imbalance moves "
    "preemptive_moves messages traffic_bytes director_bytes policy_changes balancer_failures outage_time node_failures "
    "failures failed_runs planned_makespan makespan_ratio reads remote_reads writes replications deletions "
    "effective_network_usage mean_job_bytes transfers failed_transfers transferred_bytes mean_transfer_time "
    "background_transfers background_dropped";

constexpr auto user_figures = std::to_array<Figure>({
    {"user", "user"},
    {"strategy", "strategy"},
    {"jobs", "jobs"},
    {"on_time", "on time"},
    {"deadline", "deadline"},
    {"budget", "budget"},
    {"spent", "spent"},
    {"time_utilization", "time used"},
    {"completion_factor", "completed"},
    {"budget_utilization", "budget used"},
});

constexpr auto site_figures = std::to_array<Figure>({
    {"site", "site"},
    {"cores", "cores"},
    {"completed", "completed"},
    {"core_seconds", "core-hours"},
    {"spent", "earned"},
});

std::size_t count_of(const Datum& value) { return static_cast<std::size_t>(value.number()); }

std::string lost_work_text(const Datum& summary) {
  if (count_of(summary["lost_jobs"]) == 0) return "";
  const double lost = summary["lost_core_seconds"].number();
  return fmt::format(
      "Lost work: {} of {} core-hours in all, {:.1f}% of the work, could not run.\n"
      "The figures below leave that out, which flatters them.\n\n",
      format_count(count_of(summary["lost_jobs"]), "job"), figure_text("core_seconds", lost),
      lost > 0 ? 100 * lost / (lost + summary["core_seconds"].number()) : 0);
}

std::string overall_text(const Datum& summary) {
  const Datum& logged = summary["logged"];
  TextTable table;
  if (!logged.is_null()) table.add({"", "simulated", "logged"});
  for (const std::string_view key : split(overall_keys, " ")) {
    if (count_of(summary["cores"]) == 0 && summary[key].is_null()) continue;
    table.add({label_of(key), figure_text(key, summary[key]), logged.is_null() ? "" : figure_text(key, logged[key])});
  }
  for (const std::string_view key : split(model_keys, " ")) {
    if (!summary[key].is_null()) table.add({label_of(key), figure_text(key, summary[key])});
  }
  return table.to_string();
}

std::string breakdown_text(const Datum& summary, const std::string& key) {
  const bool has_logged = !summary["logged"].is_null();
  TextTable table;
  std::vector<std::string> heading{key};
  for (const Figure& figure : group_figures) heading.emplace_back(figure.label);
  if (has_logged) heading.insert(heading.end(), {"logged mean wait", "logged 95%"});
  table.add(heading);
  for (const Datum& group : summary["by_" + key].items()) {
    std::vector<std::string> cells{group[key].is_null() ? "(none)" : group[key].text()};
    for (const Figure& figure : group_figures) cells.push_back(figure_text(figure.key, group[figure.key]));
    for (const std::string_view name : {"mean_wait", "p95_wait"}) {
      if (has_logged) cells.push_back(figure_text(name, group["logged"][name]));
    }
    table.add(cells);
  }
  return table.to_string();
}

/// A row for each of the first records of a list, and a column for each figure that any of them has.
std::string records_text(const Datum& records, std::span<const Figure> figures) {
  constexpr std::size_t most_rows = 30;
  const std::span shown = std::span(records.items()).first(std::min(records.items().size(), most_rows));
  if (shown.empty()) return "";
  std::vector<std::vector<std::string>> rows(shown.size() + 1);
  for (const Figure& figure : figures) {
    if (std::ranges::all_of(shown, [&](const Datum& record) { return record[figure.key].is_null(); })) continue;
    rows.front().emplace_back(figure.label);
    for (std::size_t i = 0; i < shown.size(); ++i) rows[i + 1].push_back(figure_text(figure.key, shown[i][figure.key]));
  }
  TextTable table;
  for (std::vector<std::string>& row : rows) table.add(std::move(row));
  const std::size_t more = records.items().size() - shown.size();
  return "\n" + table.to_string() + (more > 0 ? fmt::format("and {} more; --format json has them all\n", more) : "");
}

std::string headline(const Datum& summary) {
  if (count_of(summary["cores"]) == 0) {
    return fmt::format("{} under {}",
                       format_count(count_of(summary["transfers"]) + count_of(summary["failed_transfers"]), "transfer"),
                       summary["network"].text());
  }
  return fmt::format("{} on {} under {}", format_count(count_of(summary["jobs"]), "job"),
                     format_count(count_of(summary["cores"]), "core"), summary["policy"].text());
}

}  // namespace

std::string counts_text(const Datum& counts) {
  Tally tally;
  for (const std::string& reason : counts.keys()) tally.add(reason, count_of(counts[reason]));
  return tally.to_words();
}

std::string summary_text(const Datum& summary, std::span<const std::string> keys) {
  std::string text = lost_work_text(summary);
  text += headline(summary) + "\n\n" + overall_text(summary) + records_text(summary["users"], user_figures);
  if (summary["sites"].items().size() > 1) text += records_text(summary["sites"], site_figures);
  for (const std::string& key : keys) text += "\n" + breakdown_text(summary, key);

  TextTable remarks(2);
  if (!summary["skipped"].keys().empty()) remarks.add({"Skipped:", counts_text(summary["skipped"])});
  if (!summary["adjusted"].keys().empty()) remarks.add({"Adjusted:", counts_text(summary["adjusted"])});
  for (const Datum& job : summary["stuck"].items()) remarks.add({"Stuck:", job.text()});
  if (!summary["audit"].is_null()) remarks.add({"Audit:", summary["audit"].text()});
  const std::string below = remarks.to_string();
  return below.empty() ? text : text + "\n" + below;
}

}  // namespace gridwright::cli
