// SimGrid platforms, traces and tables of transfers.
#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/platform/simgrid_xml.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/model/platform/route_finder.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

/// A few bytes can ask for millions of hosts or links, which is allowed but takes long.
bool asks_for_much(std::string_view xml) {
  for (const std::string_view attribute : {"radical", "topo_parameters"}) {
    for (auto at = xml.find(attribute); at != std::string_view::npos; at = xml.find(attribute, at + 1)) {
      const std::size_t first = xml.find_first_of("'\"", at);
      if (first == std::string_view::npos) break;
      std::string_view rest = xml.substr(first + 1);
      double product = 1;
      for (const std::string_view count : split(take_until(rest, xml[first]), ",;- \t\r\n")) {
        product *= std::max(parse_number(count).value_or(1), 1.0);
      }
      if (product > 10'000) return true;
    }
  }
  return false;
}

/// A profile's name stands for its text, so that no file is opened.
void read_platform(Input& input) {
  if (asks_for_much(input.head())) return;
  std::vector<std::string> ignored;
  const Platform platform =
      read_simgrid_platform(input, [](std::string_view name) { return Input("profile", std::string(name)); }, ignored);
  for (const Platform::Link& link : platform.links()) {
    require(link.bandwidth > 0 && std::isfinite(link.bandwidth), "a link has a bandwidth");
    require(link.latency >= 0 && std::isfinite(link.latency), "a link has a latency");
  }
  RouteFinder routes(platform);
  std::vector<LinkId> links;
  const auto nodes = static_cast<Endpoint>(platform.nodes().size());
  for (Endpoint from = 0; from < nodes; from += nodes / 16 + 1) {
    for (Endpoint back = 0; back < nodes; back += nodes / 16 + 1) {
      if (!routes.find(from, nodes - 1 - back, links)) continue;
      for (const LinkId link : links)
        require(platform.reverse(link) < platform.links().size(), "a route's links exist");
    }
  }
}

void read_steps(Input& input) {
  const auto trace = read_trace(input, static_cast<TraceKind>(input.head().size() % 4));
  Time time(0);
  for (int steps = 0; steps < 100 && time != Time::never(); ++steps) {
    const TraceStep step = trace->at(time, 1);
    require(step.value >= 0 && std::isfinite(step.value), "a trace's values are amounts");
    require(step.until > time, "a trace moves on");
    time = step.until;
  }
}

void read_table(Input& input) {
  Platform platform;
  for (const std::string_view name : {"a", "b", "c"}) platform.add_node(name, Platform::root, {});
  platform.add_way(Platform::root, Platform::WayKind::hop, 0, 1, {platform.add_link("ab", {1})}, true);
  for (const Transfer& transfer : read_transfers(input, platform, {}, 0)) {
    require(transfer.bytes >= 0 && std::isfinite(transfer.bytes), "a transfer has a size");
    require(std::isfinite(transfer.start.seconds()), "a transfer has a start");
    require((transfer.from == 2) == (transfer.to == 2), "a transfer has a route");
  }
}

}  // namespace

bool platform_file(std::string_view format, const std::string& text) {
  Input input("fuzz", text);
  (format == "simgrid-xml" ? read_platform : format == "step-trace" ? read_steps : read_table)(input);
  return true;
}

}  // namespace gridwright::fuzz
