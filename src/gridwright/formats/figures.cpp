#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/figures.hpp>

namespace gridwright {
namespace {

/// By how a key ends; the first match counts.
constexpr auto units = std::to_array<std::pair<std::string_view, Unit>>({
    {"on_time jobs completed cores nodes transfers failures preemptions", Unit::count},
    {"wait response makespan deadline time staging latency delay transfer_end", Unit::duration},
    {"utilization completion_factor efficiency accuracy share fill gap share_in_use network_usage", Unit::share},
    {"core_seconds cpu_seconds gpu_seconds wall_seconds charged_seconds excess_seconds wasted_seconds", Unit::hours},
    {"bytes bandwidth", Unit::bytes},
    {"spent budget cost", Unit::money},
});

/// Where the key's own words will not do.
constexpr auto labels = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"max_wait", "Longest wait"},
    {"max_response", "Longest response"},
    {"core_seconds", "Core-hours"},
    {"lost_core_seconds", "Lost core-hours"},
    {"cpu_seconds", "CPU hours"},
    {"gpu_seconds", "GPU hours"},
    {"wall_seconds", "Wall hours"},
    {"charged_seconds", "Charged hours"},
    {"excess_seconds", "Hours added by CPU time"},
    {"wasted_seconds", "Idle core-hours"},
    {"efficiency", "CPU efficiency"},
    {"limit_accuracy", "Share of limit used"},
    {"qos", "QoS"},
    {"size", "Cores"},
    {"on_time", "Jobs on time"},
    {"failures", "Site failures"},
    {"failed_runs", "Runs lost to failures"},
    {"transfers", "Transfers delivered"},
    {"transferred_bytes", "Data delivered"},
    {"mean_staging", "Mean staging time"},
    {"nodes_examined", "Nodes examined per start"},
    {"node_load_spread", "Spread of load over nodes"},
    {"traffic_bytes", "Traffic between nodes"},
    {"director_bytes", "Through the director's port"},
    {"policy_changes", "Changes of policy"},
    {"outage_time", "Time without a balancer"},
    {"makespan_ratio", "Simulated over planned"},
    {"reads", "Files read"},
    {"remote_reads", "Files read remotely"},
    {"writes", "Files written"},
    {"replications", "Copies made"},
    {"deletions", "Copies deleted"},
    {"mean_job_bytes", "Data moved per job"},
    {"failed_transfers", "Transfers failed"},
    {"background_dropped", "Background transfers dropped"},
    {"cut_at_limit", "Cut at their limit"},
    {"throughput", "Completed a second"},
});

/// 1.25e8 as "125 MB".
std::string bytes_text(double bytes) {
  constexpr std::array<std::string_view, 7> names{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; std::abs(bytes) >= 1000 && unit + 1 < names.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.4g} {}", bytes, names[unit]);
}

}  // namespace

Unit unit_of(std::string_view key) {
  for (const auto& [endings, unit] : units) {
    if (std::ranges::any_of(split(endings, " "), [&](std::string_view end) { return key.ends_with(end); })) return unit;
  }
  return Unit::number;
}

std::string label_of(std::string_view key) {
  const auto* const known = std::ranges::find(labels, key, [](const auto& label) { return label.first; });
  if (known != labels.end()) return std::string(known->second);
  const bool is_percentile = key.size() > 4 && key[0] == 'p' && is_digit(key[1]) && key[3] == '_';
  if (is_percentile) return fmt::format("{}th percentile {}", key.substr(1, 2), spaced(key.substr(4)));
  return key.empty() ? "" : to_upper(key.substr(0, 1)) + spaced(key.substr(1));
}

std::string figure_text(std::string_view key, const Datum& value) {
  if (value.is_null()) return "-";
  if (value.kind() == Datum::Kind::text) return value.text();
  const double number = value.number();
  switch (unit_of(key)) {
    case Unit::duration:
      return key.ends_with("latency") ? fmt::format("{:.4g} ms", 1000 * number) : format_duration(number);
    case Unit::bytes:
      return bytes_text(number) + (key.ends_with("bytes") ? "" : "/s");
    case Unit::share:
      return fmt::format("{:.1f}%", 100 * number);
    case Unit::hours:
      return format_number(number / hour, std::abs(number) < 100 * hour ? 2 : 0);
    default:
      return format_number(number, key.ends_with("slowdown") || number != std::trunc(number) ? 2 : 0);
  }
}

}  // namespace gridwright
