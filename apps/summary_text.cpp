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

constexpr auto overall_figures = std::to_array<Figure>({
    {"mean_wait", "Mean wait"},
    {"median_wait", "Median wait"},
    {"p90_wait", "90th percentile wait"},
    {"p95_wait", "95th percentile wait"},
    {"p99_wait", "99th percentile wait"},
    {"max_wait", "Longest wait"},
    {"mean_response", "Mean response"},
    {"mean_bounded_slowdown", "Mean bounded slowdown"},
    {"utilization", "Utilization"},
    {"makespan", "Makespan"},
});

constexpr auto group_figures = std::to_array<Figure>({
    {"jobs", "jobs"},
    {"core_seconds", "core-hours"},
    {"mean_wait", "mean wait"},
    {"median_wait", "median wait"},
    {"p95_wait", "95% wait"},
    {"mean_bounded_slowdown", "slowdown"},
});

/// Shown if the model has them.
constexpr auto grid_figures = std::to_array<Figure>({
    {"on_time", "Jobs on time"},
    {"spent", "Spent"},
    {"time_utilization", "Mean time utilization"},
    {"completion_factor", "Mean completion factor"},
    {"budget_utilization", "Mean budget utilization"},
    {"throughput", "Completed a second"},
    {"mean_imbalance", "Mean imbalance"},
    {"moves", "Moves"},
    {"preemptive_moves", "Of them preemptive"},
    {"messages", "Messages"},
    {"traffic_bytes", "Traffic between nodes"},
    {"director_bytes", "Through the director's port"},
    {"policy_changes", "Changes of policy"},
    {"balancer_failures", "Balancer failures"},
    {"outage_time", "Time without a balancer"},
    {"node_failures", "Node failures"},
    {"failures", "Site failures"},
    {"failed_runs", "Runs lost to them"},
    {"planned_makespan", "Planned makespan"},
    {"makespan_ratio", "Simulated over planned"},
    {"reads", "Files read"},
    {"remote_reads", "Read remotely"},
    {"writes", "Files written"},
    {"replications", "Copies made"},
    {"deletions", "Copies deleted"},
    {"effective_network_usage", "Effective network usage"},
    {"mean_job_bytes", "Data moved per job"},
    {"transfers", "Transfers delivered"},
    {"failed_transfers", "Transfers failed"},
    {"transferred_bytes", "Data delivered"},
    {"mean_transfer_time", "Mean transfer time"},
    {"background_transfers", "Background transfers"},
    {"background_dropped", "Background transfers dropped"},
});

constexpr auto user_figures = std::to_array<Figure>({
    {"user", "user"},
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
  for (const auto& [key, label] : overall_figures) {
    if (count_of(summary["cores"]) == 0 && summary[key].is_null()) continue;
    table.add(
        {std::string(label), figure_text(key, summary[key]), logged.is_null() ? "" : figure_text(key, logged[key])});
  }
  for (const auto& [key, label] : grid_figures) {
    if (!summary[key].is_null()) table.add({std::string(label), figure_text(key, summary[key])});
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

/// 1.25e8 as "125 MB".
std::string bytes_text(double bytes) {
  constexpr std::array<std::string_view, 7> units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

}  // namespace

std::string figure_text(std::string_view key, const Datum& value) {
  if (value.is_null()) return "-";
  if (value.kind() == Datum::Kind::text) return value.text();
  const double number = value.number();
  if (key.ends_with("wait") || key.ends_with("response") || key.ends_with("makespan")) return format_duration(number);
  if (key == "deadline" || key.ends_with("transfer_time")) return format_duration(number);
  if (key == "outage_time") return format_duration(number);
  if (key.ends_with("latency")) return fmt::format("{:.4g} ms", 1000 * number);
  if (key.ends_with("bytes") || key.ends_with("bandwidth"))
    return bytes_text(number) + (key.ends_with("bytes") ? "" : "/s");
  if (key.ends_with("utilization") || key == "completion_factor" || key.ends_with("network_usage"))
    return fmt::format("{:.1f}%", 100 * number);
  if (key.ends_with("core_seconds")) return format_number(number / hour, number < 100 * hour ? 2 : 0);
  return format_number(number, key.ends_with("slowdown") || number != std::trunc(number) ? 2 : 0);
}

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
