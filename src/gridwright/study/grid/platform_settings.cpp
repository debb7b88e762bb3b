#include <algorithm>
#include <numeric>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/formats/platform/simgrid_xml.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/study/grid/platform_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

enum class Topology : std::uint8_t { star, tree, fat_tree, torus };

std::vector<Setting> operator+(std::vector<Setting> some, const std::vector<Setting>& more) {
  append_all(some, more);
  return some;
}

Setting rate_setting(std::string_view name, std::string_view help) { return positive({name, bandwidth, "", help}); }

Setting counts_setting(std::string_view name, std::string_view help) {
  return {.name = name, .type = integer, .help = help, .is_list = true, .least = 1, .most = Platform::most_nodes};
}

std::vector<Setting> host_settings() {
  return {
      positive({"speed", number, "1", "Operations a second, per core."}),
      count_setting("cores", "1", "Shared fairly by its jobs.", 1e9),
      {"speed_trace", path, "", "Lines of a time and a factor on its speed."},
      {"availability_trace", path, "", "Lines of a time and the share of its cores that work."},
  };
}

std::vector<Setting> link_settings(std::vector<std::string_view> sharings) {
  return {
      rate_setting("bandwidth", "Of a link."),
      time_setting("latency", "0", "Of a link, such as `50us`."),
      choice_setting("sharing", std::move(sharings),
                     "One capacity for both directions, one for each, or one for each flow."),
  };
}

Platform::Trace read_trace_setting(const Scope& entry, std::string_view name, TraceKind kind) {
  if (!entry.has(name)) return nullptr;
  return entry.parsed(name, [kind](const std::string& file) { return read_trace(file, kind); });
}

Platform::Host read_host(const Scope& entry) {
  return {entry.number("speed"), static_cast<std::int32_t>(entry.integer("cores")),
          read_trace_setting(entry, "speed_trace", TraceKind::factor),
          read_trace_setting(entry, "availability_trace", TraceKind::share)};
}

Platform::Link read_link(const Scope& entry) {
  const std::string& sharing = entry.text("sharing");
  return {entry.number("bandwidth"), entry.number("latency"),
          sharing == "shared"     ? LinkSharing::shared
          : sharing == "fat-pipe" ? LinkSharing::fat_pipe
                                  : LinkSharing::split_duplex};
}

/// Gives an error of the platform's the entry's place.
template <class Add>
auto located(const Scope& entry, Add add) {
  try {
    return add();
  } catch (const InputError& fault) {
    throw entry.error("name", fault.what());
  }
}

std::vector<std::uint32_t> read_counts(const Scope& entry, std::string_view name, std::size_t size) {
  std::vector<std::uint32_t> counts;
  for (const double count : entry.numbers(name)) counts.push_back(static_cast<std::uint32_t>(count));
  if (counts.empty() && size > 0) counts.assign(size, 1);
  if (counts.empty() || (size > 0 && counts.size() != size))
    throw entry.error(name, "give a number for each level or dimension");
  return counts;
}

ClusterWiring read_wiring(const Scope& entry) {
  ClusterWiring wiring;
  const auto topology = entry.choice<Topology>("topology");
  if (topology == Topology::star) {
    wiring.hosts = entry.integer("hosts");
  } else if (topology == Topology::torus) {
    wiring.topology = ClusterTopology::torus;
    wiring.dimensions = read_counts(entry, "dimensions", 0);
  } else {
    wiring.topology = ClusterTopology::fat_tree;
    for (const std::uint32_t children : read_counts(entry, "children", 0)) wiring.levels.push_back({children});
  }
  if (topology == Topology::fat_tree) {
    const std::vector<std::uint32_t> parents = read_counts(entry, "parents", wiring.levels.size());
    const std::vector<std::uint32_t> cables = read_counts(entry, "cables", wiring.levels.size());
    for (std::size_t i = 0; i < parents.size(); ++i)
      wiring.levels[i] = {wiring.levels[i].children, parents[i], cables[i]};
  }
  if (wiring.implied_hosts() > Platform::most_nodes)
    throw entry.error("topology", "a platform may have at most 5,000,000 nodes");
  return wiring;
}

void add_cluster(const Scope& entry, Platform& platform) {
  Platform::Cluster cluster{entry.name(), entry.text_or("prefix", entry.name() + "-")};
  cluster.wiring = read_wiring(entry);
  cluster.numbers.resize(static_cast<std::size_t>(entry.number_or("hosts", cluster.wiring.implied_hosts())));
  std::iota(cluster.numbers.begin(), cluster.numbers.end(), 0);
  cluster.router = entry.name();
  cluster.host = read_host(entry);
  cluster.link = read_link(entry);
  if (entry.has("backbone_bandwidth"))
    cluster.backbone = {entry.number("backbone_bandwidth"), entry.number("backbone_latency")};
  located(entry, [&] { return platform.add_cluster(std::move(cluster), Platform::root); });
}

Platform::Trace daily_trace(const Scope& entry, double bandwidth) {
  if (entry.has("bandwidth_trace")) throw entry.error("daily_shares", "give this or bandwidth_trace, not both");
  const std::vector<double> shares = entry.numbers("daily_shares");
  if (std::ranges::count(shares, 0) == std::ssize(shares)) throw entry.error("daily_shares", "give a share above 0");
  StepTrace trace{.period = day};
  const Seconds part = day / static_cast<double>(shares.size());
  for (const double share : shares)
    trace.points.push_back({part * static_cast<double>(trace.points.size()), std::max(share * bandwidth, 1.0)});
  return std::make_shared<const StepTrace>(std::move(trace));
}

void add_link(const Scope& entry, Platform& platform) {
  Platform::Link link = read_link(entry);
  link.bandwidth_trace = read_trace_setting(entry, "bandwidth_trace", TraceKind::bandwidth);
  if (entry.has("daily_shares")) link.bandwidth_trace = daily_trace(entry, link.bandwidth);
  link.latency_trace = read_trace_setting(entry, "latency_trace", TraceKind::latency);
  link.state_trace = read_trace_setting(entry, "state_trace", TraceKind::share);
  const LinkId id = located(entry, [&] { return platform.add_link(entry.name(), link); });
  if (!entry.has("from") && !entry.has("to")) return;
  const Endpoint from = read_node(entry, "from", platform);
  const Endpoint to = read_node(entry, "to", platform);
  located(entry, [&] { platform.add_way(Platform::root, Platform::WayKind::hop, from, to, {id}, true); });
}

void add_route(const Scope& entry, Platform& platform) {
  const Endpoint from = read_node(entry, "from", platform);
  const Endpoint to = read_node(entry, "to", platform);
  const bool is_symmetric = entry.flag("symmetric");
  try {
    std::vector<LinkId> links;
    for (const std::string& name : entry.list("links")) links.push_back(platform.link_named(name));
    platform.add_way(Platform::root, Platform::WayKind::route, from, to, std::move(links), is_symmetric);
  } catch (const InputError& fault) {
    throw entry.error("links", fault.what());
  }
}

}  // namespace

Setting platform_setting() {
  const Setting from{"from", text, "", "A host, router, site or cluster."};
  const Setting to{"to", text, "", "Another."};
  const std::vector<Setting> cluster{
      choice_setting("topology", {"star", "tree", "fat-tree", "torus"}, "How its hosts are wired."),
      count_setting("hosts", "", "How many a star has.", Platform::most_nodes),
      {"prefix", text, "", "Hosts are named by this and a number from 0; by default the cluster's name and `-`."},
      rate_setting("backbone_bandwidth", "Of a link that all of a star's traffic crosses. None by default."),
      time_setting("backbone_latency", "0", "Of that link."),
      counts_setting("children", "Of a switch at each level of a tree or fat tree, from the hosts up."),
      counts_setting("parents", "Of a node below each level of a fat tree; 1 by default."),
      counts_setting("cables", "To each of those parents; 1 by default."),
      counts_setting("dimensions", "Of a torus."),
  };
  const std::vector<Setting> link{
      from,
      to,
      {"bandwidth_trace", path, "", "Lines of a time and a bandwidth."},
      {.name = "daily_shares",
       .type = number,
       .help = "In place of that: the part of it that is free, for equal parts of the day.",
       .is_list = true,
       .most = 1},
      {"latency_trace", path, "", "Lines of a time and a latency."},
      {"state_trace", path, "", "Lines of a time and 0 for down or 1 for up."},
  };
  return table_setting(
      "platform", "Hosts and the links between them. Without any `site`, the hosts run the jobs.",
      {
          {"file", path, "", "A SimGrid platform in XML. Entries of the kinds below add to it."},
          entries_setting("host", "A computer.", host_settings()),
          entries_setting("router", "A place where links meet.", {}),
          entries_setting("cluster", "Equal hosts, whose routes are computed. Its name stands for its router.",
                          cluster + host_settings() + link_settings({"split-duplex", "shared", "fat-pipe"})),
          entries_setting("link", "A link. Those with `from` and `to` make up the paths of fewest links.",
                          link_settings({"shared", "split-duplex", "fat-pipe"}) + link),
          entries_setting("route", "The way between two nodes, in place of a shortest path.",
                          {from,
                           to,
                           names_setting("links", "In order. `NAME_DOWN` is a split-duplex link's way back."),
                           {"symmetric", flag, "true", "Whether it also leads back."}}),
      });
}

Endpoint read_node(const Scope& table, std::string_view name, const Platform& platform) {
  return table.parsed(name, [&](const std::string& node) { return platform.node_named(node); });
}

std::shared_ptr<const Platform> read_platform(const Scope& scenario, std::vector<std::string>& notices,
                                              FileCache* cache) {
  if (!scenario.has("platform")) return nullptr;
  const Scope settings = scenario.table("platform");
  Platform platform;
  if (settings.has("file")) {
    const std::string& path = settings.text("file");
    FileCache own;
    const auto& [from_file, ignored] = (cache != nullptr ? *cache : own).get(path, [&] {
      std::vector<std::string> parts;
      auto read = std::make_shared<const Platform>(read_simgrid_platform(path, parts));
      return std::pair(std::move(read), std::move(parts));
    });
    for (const std::string& what : ignored) notices.push_back(Place{path}.locate("ignored " + what));
    constexpr std::array additions{"host", "router", "cluster", "link", "route"};
    if (std::ranges::none_of(additions, [&](const char* name) { return settings.has(name); })) return from_file;
    platform = *from_file;
  }

  for (const Scope& entry : settings.entries("host")) {
    const Platform::Host host = read_host(entry);
    located(entry, [&] { return platform.add_node(entry.name(), Platform::root, host); });
  }
  for (const Scope& entry : settings.entries("router")) {
    located(entry, [&] { return platform.add_node(entry.name(), Platform::root, {}); });
  }
  for (const Scope& entry : settings.entries("cluster")) add_cluster(entry, platform);
  // Links may lead straight to a site.
  for (const Scope& site : scenario.entries("site")) {
    const bool needs_node = settings.has("link") && !site.has("node") && !platform.find_node(site.name());
    if (needs_node) platform.add_node(site.name(), Platform::root, {});
  }
  for (const Scope& entry : settings.entries("link")) add_link(entry, platform);
  for (const Scope& entry : settings.entries("route")) add_route(entry, platform);
  return std::make_shared<const Platform>(std::move(platform));
}

}  // namespace gridwright
