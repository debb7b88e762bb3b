#include "comparison_text.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/text_table.hpp>

#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

constexpr auto figures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"jobs", "Jobs"},
    {"lost_jobs", "Lost jobs"},
    {"lost_core_seconds", "Lost core-hours"},
    {"mean_wait", "Mean wait"},
    {"median_wait", "Median wait"},
    {"p95_wait", "95th percentile wait"},
    {"max_wait", "Longest wait"},
    {"mean_bounded_slowdown", "Mean bounded slowdown"},
    {"utilization", "Utilization"},
});

/// Shown only where they change.
constexpr auto node_figures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"preemptions", "Preemptions"},
    {"mean_staging", "Mean staging time"},
    {"nodes_examined", "Nodes examined per start"},
    {"node_load_spread", "Spread of load over nodes"},
});

bool is_real(const Datum& difference, const Datum& noise) {
  return std::abs(difference.number()) > (noise.is_null() ? 0 : noise.number());
}

/// The change, its noise, and a word if the one is within the other.
void add_change(std::vector<std::string>& cells, std::string_view key, const Datum& difference, const Datum& noise) {
  if (difference.is_null() || difference.number() == 0) return;
  cells.push_back((difference.number() > 0 ? "+" : "") + figure_text(key, difference));
  cells.push_back(noise.is_null() ? "" : "±" + figure_text(key, noise));
  if (!is_real(difference, noise)) cells.emplace_back("within noise");
}

std::string overall_text(const Datum& comparison) {
  const Datum& logged = comparison["logged"];
  TextTable table;
  table.add({"", logged.is_null() ? "" : "logged", "baseline", "changed", "change", "noise"});
  for (const auto& [key, label] : figures) {
    std::vector<std::string> cells{std::string(label), logged[key].is_null() ? "" : figure_text(key, logged[key]),
                                   figure_text(key, comparison["baseline"][key]),
                                   figure_text(key, comparison["changed"][key])};
    add_change(cells, key, comparison["difference"][key], comparison["noise"][key]);
    table.add(cells);
  }
  for (const auto& [key, label] : node_figures) {
    const std::string_view unit = key == "mean_staging" ? "wait" : key;
    std::vector<std::string> cells{std::string(label), "", figure_text(unit, comparison["baseline"][key]),
                                   figure_text(unit, comparison["changed"][key])};
    add_change(cells, unit, comparison["difference"][key], comparison["noise"][key]);
    if (is_real(comparison["difference"][key], comparison["noise"][key])) table.add(cells);
  }
  return table.to_string();
}

/// The few groups at each end whose change is beyond the noise.
std::string gains_text(const Datum& comparison) {
  constexpr std::size_t shown = 3;
  TextTable table;
  table.add({"Mean wait of", "jobs", "baseline", "changed", "change", "noise"});
  bool has_any = false;
  for (const std::string_view key : {"user", "account", "size"}) {
    std::vector<const Datum*> real;
    for (const Datum& group : comparison[fmt::format("by_{}", key)].items()) {
      if (is_real(group["difference"], group["noise"])) real.push_back(&group);
    }
    for (std::size_t i = 0; i < real.size(); ++i) {
      const Datum& group = *real[i];
      if (group["difference"].number() < 0 ? i >= shown : i + shown < real.size()) continue;
      std::vector<std::string> cells{fmt::format("{} {}", key == "size" ? "cores" : key, group[key].text()),
                                     figure_text("jobs", std::round(group["jobs"].number())),
                                     figure_text("wait", group["baseline"]), figure_text("wait", group["changed"])};
      add_change(cells, "wait", group["difference"], group["noise"]);
      cells.emplace_back(group["difference"].number() < 0 ? "gains" : "loses");
      table.add(cells);
      has_any = true;
    }
  }
  return has_any ? table.to_string() : "No user, account or size of job gains or loses beyond the noise.\n";
}

}  // namespace

std::string match_text(const Datum& match, std::string_view subject) {
  if (match.is_null()) return "";
  const double error = match["mean_wait_error"].number();
  std::string text = std::isfinite(error) ? fmt::format("{}'s mean wait is {:.0f}% {} the log's", subject,
                                                        100 * std::abs(error), error < 0 ? "below" : "above")
                                          : fmt::format("{} has waits where the log has none", subject);
  if (!match["correlation"].is_null())
    text += fmt::format(", and single waits correlate at {:.2f}", match["correlation"].number());
  const std::string& verdict = match["verdict"].text();
  if (verdict == "good") return text + ": a good match.\n";
  if (verdict == "rough") return text + ":\na rough match. Trust the direction of a change more than its size.\n";
  return text +
         ":\nTOO POOR A MATCH TO TRUST. Look for reservations, outages, limits or requests that the files lack.\n";
}

std::string comparison_text(const Datum& comparison, const Datum& changed_summary) {
  std::string text;
  if (comparison["difference"]["lost_core_seconds"].number() > 0) {
    text += fmt::format("The change loses work that the baseline ran, which flatters its figures. Skipped: {}.\n\n",
                        counts_text(changed_summary["skipped"]));
  }
  const auto seeds = static_cast<std::size_t>(comparison["seeds"].number());
  text += fmt::format("{} under {}, as the mean of {}\n\n",
                      format_count(static_cast<std::size_t>(changed_summary["cores"].number()), "core"),
                      changed_summary["policy"].text(), format_count(seeds, "seed"));
  text += overall_text(comparison) + "\n" + gains_text(comparison) + "\n";
  if (seeds > 1) text += "Noise is the 95% interval of the change between seeds.\n";
  if (comparison["jitter"].number() > 0) {
    text += fmt::format("This model draws nothing at random, so later seeds delay each job by up to {}.\n",
                        format_duration(comparison["jitter"].number()));
  }
  const std::string match = match_text(comparison["match"], "The baseline");
  return text + (match.empty() ? "The log has no start times, so the baseline cannot be checked against it.\n" : match);
}

}  // namespace gridwright::cli
