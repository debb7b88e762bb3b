#include "comparison_text.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

constexpr std::string_view usual_keys =
    "jobs lost_jobs lost_core_seconds mean_wait median_wait p95_wait max_wait mean_response mean_bounded_slowdown "
    "utilization";

/// Shown only where they change by a fifth or more.
constexpr std::string_view rare_keys = "cut_at_limit preemptions mean_staging nodes_examined node_load_spread";

bool is_real(const Datum& difference, const Datum& noise) {
  return std::abs(difference.number()) > (noise.is_null() ? 0 : noise.number());
}

std::string overall_text(const Datum& comparison) {
  const Datum& logged = comparison["logged"];
  TextTable table;
  table.add({"", logged.is_null() ? "" : "logged", "baseline", "changed", "change", "noise"});
  std::vector<std::string_view> keys = split(usual_keys, " ");
  if (!comparison["baseline"]["planned_makespan"].is_null()) keys.emplace_back("makespan");
  for (const std::string_view key : keys) {
    std::vector<std::string> cells{label_of(key), logged[key].is_null() ? "" : figure_text(key, logged[key]),
                                   figure_text(key, comparison["baseline"][key]),
                                   figure_text(key, comparison["changed"][key])};
    add_change(cells, key, comparison["difference"][key], comparison["noise"][key]);
    table.add(cells);
  }
  for (const std::string_view key : split(rare_keys, " ")) {
    std::vector<std::string> cells{label_of(key), "", figure_text(key, comparison["baseline"][key]),
                                   figure_text(key, comparison["changed"][key])};
    add_change(cells, key, comparison["difference"][key], comparison["noise"][key]);
    const Datum& difference = comparison["difference"][key];
    if (is_real(difference, comparison["noise"][key]) &&
        5 * std::abs(difference.number()) >= comparison["baseline"][key].number())
      table.add(cells);
  }
  return table.to_string();
}

bool is_slight(const Datum& group) { return 200 * std::abs(group["difference"].number()) < group["baseline"].number(); }

bool stands_out(const Datum& group) { return !is_slight(group) && is_real(group["difference"], group["noise"]); }

std::vector<std::string> group_cells(std::string_view key, const Datum& group) {
  std::vector<std::string> cells{fmt::format("{} {}", key == "size" ? "cores" : key,
                                             group[key].is_null() ? "(none)" : printable(group[key].text())),
                                 figure_text("jobs", std::round(group["jobs"].number())),
                                 figure_text("wait", group["baseline"]), figure_text("wait", group["changed"])};
  add_change(cells, "wait", is_slight(group) ? Datum() : group["difference"], group["noise"]);
  if (stands_out(group)) cells.back() = group["difference"].number() < 0 ? "gains" : "loses";
  return cells;
}

std::string groups_text(const Datum& comparison, std::span<const std::string> keys) {
  TextTable table;
  table.add({"Mean wait of", "jobs", "baseline", "changed", "change", "noise", "", "95% wait", "changed"});
  for (const std::string& key : keys) {
    for (const Datum& group : comparison["by_" + key].items()) {
      std::vector<std::string> cells = group_cells(key, group);
      for (const char* tail : {"baseline_p95", "changed_p95"}) cells.push_back(figure_text("wait", group[tail]));
      table.add(cells);
    }
  }
  return table.to_string();
}

}  // namespace

void add_change(std::vector<std::string>& cells, std::string_view key, const Datum& difference, const Datum& noise) {
  const auto shows = [key](const Datum& value) {
    return figure_text(key, value).find_first_of("123456789") != std::string::npos;
  };
  const bool has_changed = shows(difference);
  cells.push_back(has_changed ? (difference.number() > 0 ? "+" : "") + figure_text(key, difference) : "");
  cells.push_back(has_changed && shows(noise) ? "±" + figure_text(key, noise) : "");
  cells.emplace_back(has_changed && !is_real(difference, noise) ? "within noise" : "");
}

std::string gains_text(const Datum& comparison) {
  constexpr std::size_t shown = 2;
  TextTable table;
  table.add({"Mean wait of", "jobs", "baseline", "changed", "change", "noise"});
  bool has_any = false;
  for (const std::string_view key : {"queue", "qos", "account", "user", "size"}) {
    const Datum& groups = comparison[fmt::format("by_{}", key)];
    std::vector<const Datum*> real;
    for (const Datum& group : groups.items()) {
      if (groups.items().size() > 1 && stands_out(group)) real.push_back(&group);
    }
    for (std::size_t i = 0; i < real.size(); ++i) {
      if ((*real[i])["difference"].number() < 0 ? i >= shown : i + shown < real.size()) continue;
      table.add(group_cells(key, *real[i]));
      has_any = true;
    }
  }
  return has_any ? table.to_string() : "No user, account, queue or size of job gains or loses beyond the noise.\n";
}

std::string match_text(const Datum& match, std::string_view subject) {
  if (match.is_null()) return "";
  const double error = match["mean_wait_error"].number();
  std::string text = std::isfinite(error) ? fmt::format("{}'s mean wait is {:.0f}% {} the log's", subject,
                                                        100 * std::abs(error), error < 0 ? "below" : "above")
                                          : fmt::format("{} has waits where the log has none", subject);
  if (std::abs(error) < 0.01) text = fmt::format("{}'s mean wait is within 1% of the log's", subject);
  if (!match["correlation"].is_null())
    text += fmt::format(", and single waits correlate at {:.2f}", match["correlation"].number());
  if (const double lost = match["lost_share"].number(); lost > 0.01)
    text += fmt::format(",\nbut {:.0f}% of the logged jobs could not run", 100 * lost);
  const std::string& verdict = match["verdict"].text();
  if (verdict == "good") return text + ": a good match.\n";
  if (verdict == "rough") return text + ":\na rough match. Trust the direction of a change more than its size.\n";
  return text +
         ":\nTOO POOR A MATCH TO TRUST. Look for reservations, outages, limits or requests that the files lack.\n";
}

std::string comparison_text(const Datum& summary, std::span<const std::string> keys) {
  const Datum& comparison = summary["comparison"];
  std::string text;
  if (comparison["difference"]["lost_core_seconds"].number() > 0) {
    text += fmt::format("The change loses work that the baseline ran, which flatters its figures. Skipped: {}.\n\n",
                        counts_text(summary["skipped"]));
  }
  const auto seeds = static_cast<std::size_t>(comparison["seeds"].number());
  text += fmt::format("{} under {}, as the mean of {}\n\n",
                      format_count(static_cast<std::size_t>(summary["cores"].number()), "core"),
                      summary["policy"].text(), format_count(seeds, "seed"));
  text +=
      overall_text(comparison) + "\n" + (keys.empty() ? gains_text(comparison) : groups_text(comparison, keys)) + "\n";
  if (!summary["audit"].is_null()) text += "The first seed's changed schedule passed the audit.\n";
  if (seeds > 1) text += "Noise is the 95% interval of the change between seeds.\n";
  if (comparison["jitter"].number() > 0) {
    text += fmt::format("This model draws nothing at random, so later seeds delay each job by up to {}.\n",
                        format_duration(comparison["jitter"].number()));
  }
  const std::string match = match_text(comparison["match"], "The baseline");
  return text + (match.empty() ? "The log has no start times, so the baseline cannot be checked against it.\n" : match);
}

}  // namespace gridwright::cli
