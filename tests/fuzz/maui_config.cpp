
#include <gridwright/core/text.hpp>
#include <gridwright/formats/maui/maui_config.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

void check(const maui::Rules& rules, const Cluster& cluster) {
  require(rules.poll_interval >= 1 && rules.poll_interval < forever, "iterations advance");
  require(rules.windows.length >= 1 && rules.windows.depth >= 1, "fair share has a window");
  require(rules.defer_time >= 0 && rules.overrun >= 0, "no duration is negative");
  for (const Node& node : cluster.nodes) require(node.size.cores > 0 && node.speed > 0, "every node can compute");
  for (const LimitRule& limit : cluster.limits) require(limit.soft > 0 && limit.hard > 0, "limits are positive");
  for (const Outage& outage : cluster.outages) require(outage.span.start < outage.span.end, "outages take time");
  for (const Reservation& reservation : cluster.reservations) {
    const Span first = Occurrences(reservation, cluster.zone, cluster.origin).first_after(Time(0));
    require(first.start < first.end || first.start == Time::never(), "reservations take time");
  }
}

}  // namespace

/// A form feed separates one file from the next.
bool maui_config(std::string_view /*format*/, const std::string& text) {
  const std::string upper = to_upper(text);
  const bool names_a_file = upper.find("#INCLUDE") != std::string::npos || upper.find("SIM") != std::string::npos;
  if (names_a_file) return false;
  std::vector<ConfigFile> files;
  for (const std::string_view part : split(text, "\f")) files.push_back({"fuzz", std::string(part)});
  const auto supply_nodes = [](Cluster& empty) { empty.nodes = {{"n1"}, {"n2"}}; };
  Cluster cluster;
  check(maui::read_config(files, {}, cluster, supply_nodes).rules, cluster);
  return true;
}

}  // namespace gridwright::fuzz
