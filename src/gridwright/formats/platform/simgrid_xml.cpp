#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>

#include <pugixml.hpp>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/platform/simgrid_xml.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

using AreaId = Platform::AreaId;

/// `1Gf`, `2.5 gigaflops` or a bare number.
std::optional<double> parse_speed(std::string_view text) {
  constexpr std::array<std::string_view, 9> units{"f flops",      "kf kiloflops",  "mf megaflops",
                                                  "gf gigaflops", "tf teraflops",  "pf petaflops",
                                                  "ef exaflops",  "zf zettaflops", "yf yottaflops"};
  std::size_t digits = text.size();
  while (digits > 0 && is_letter(text[digits - 1])) --digits;
  const std::string_view unit = digits == text.size() ? "f" : text.substr(digits);
  const auto found = std::ranges::find_if(units, [&](std::string_view words) { return is_one_of(unit, words); });
  const std::optional<double> count = parse_number(text.substr(0, digits));
  if (!count || found == units.end()) return {};
  return *count * std::pow(1000, found - units.begin());
}

std::uint32_t parse_count(std::string_view text, std::int64_t least) {
  const std::optional<std::int64_t> count = parse_integer(trim(text));
  if (count && *count >= least && *count <= 1'000'000'000) return *count;
  throw InputError("{} is not a whole number from {} to 1,000,000,000", quote(text), least);
}

std::vector<std::uint32_t> parse_counts(std::string_view text) {
  std::vector<std::uint32_t> counts;
  for (const std::string_view item : split(text, ",")) counts.push_back(parse_count(item, 1));
  return counts;
}

/// `0-99,120`
std::vector<std::uint32_t> parse_radical(std::string_view text) {
  std::vector<std::uint32_t> numbers;
  for (std::string_view range : split(text, ",")) {
    const std::uint32_t first = parse_count(take_until(range, '-'), 0);
    const std::uint32_t last = range.empty() ? first : parse_count(range, first);
    if (numbers.size() + (last - first) >= Platform::most_nodes) {
      throw InputError("a platform may have at most {}", format_count(Platform::most_nodes, "node"));
    }
    for (std::uint32_t number = first; number <= last; ++number) numbers.push_back(number);
  }
  return numbers;
}

/// `LEVELS;CHILDREN,...;PARENTS,...;CABLES,...`
std::vector<ClusterWiring::Level> parse_fat_tree(std::string_view text) {
  std::vector<std::vector<std::uint32_t>> parts;
  for (const std::string_view part : split(text, ";")) parts.push_back(parse_counts(part));
  const auto fits = [&](std::size_t part) { return parts[0] == std::vector<std::uint32_t>(1, parts[part].size()); };
  if (parts.size() != 4 || !fits(1) || !fits(2) || !fits(3)) {
    throw InputError("{} is not a fat tree such as '2;4,4;1,2;1,2'", quote(text));
  }
  std::vector<ClusterWiring::Level> levels(parts[1].size());
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = {parts[1][i], parts[2][i], parts[3][i]};
  return levels;
}

/// An element, which remembers the attributes that were asked for so that it can refuse the others.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  [[nodiscard]] std::string_view tag() const { return node_.name(); }

  std::string_view text_or(const char* name, std::string_view otherwise) {
    asked_.emplace_back(name);
    const std::string_view value = node_.attribute(name).value();
    return value.empty() ? otherwise : value;
  }

  bool has(const char* name) { return !text_or(name, "").empty(); }

  std::string_view text(const char* name) {
    if (!has(name)) throw InputError("<{}> lacks the attribute {}", tag(), name);
    return text_or(name, "");
  }

  /// A position among blank-separated choices, of which the first is the default.
  std::size_t choice(const char* name, std::string_view choices) {
    const std::vector<std::string_view> words = split(choices, " ");
    const std::string_view value = text_or(name, words.front());
    const auto found =
        std::ranges::find_if(words, [&](std::string_view word) { return equal_ignoring_case(word, value); });
    if (found != words.end()) return found - words.begin();
    throw InputError("{}={} is not supported; Gridwright has {}", name, quote(value), join(words, ", "));
  }

  double bandwidth(const char* name) {
    const double value = parse_bandwidth(text(name)).value_or(0);
    if (value == 0) throw InputError("{}={} is not a bandwidth above 0, such as 125MBps", name, quote(text(name)));
    return value;
  }

  Seconds latency(const char* name) {
    const std::string_view value = text_or(name, "0");
    const bool is_picoseconds = value.ends_with("ps");
    const std::optional<Seconds> time = parse_duration(value.substr(0, value.size() - (is_picoseconds ? 2 : 0)));
    if (!time) throw InputError("{}={} is not a latency such as 50us", name, quote(value));
    return *time * (is_picoseconds ? 1e-12 : 1);
  }

  void refuse_other_attributes() const {
    for (const pugi::xml_attribute attribute : node_.attributes()) {
      if (*attribute.value() == 0) continue;
      if (!contains(asked_, attribute.name())) {
        throw InputError("the attribute {} of <{}> is not supported", quote(attribute.name()), tag());
      }
      if (node_.attribute(attribute.name()) != attribute) {
        throw InputError("<{}> has the attribute {} twice", tag(), quote(attribute.name()));
      }
    }
  }

 private:
  pugi::xml_node node_;
  std::vector<std::string_view> asked_;
};

class Reader {
 public:
  Reader(Input& input, const ProfileOpener& open_profile)
      : path_(input.name()), text_(input.read_all()), open_profile_(open_profile) {}

  Platform read(std::vector<std::string>& ignored) {
    // pugixml never loads a DTD or expands its entities.
    const pugi::xml_parse_result parsed = document_.load_buffer(
        text_.data(), text_.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
    if (!parsed) {
      const std::string_view remedy = look_alike_at(text_, parsed.offset);
      throw InputError(place_at(parsed.offset), "this is not valid XML: {}",
                       remedy.empty() ? to_lower(parsed.description()) : remedy);
    }
    try {
      for (const pugi::xml_node node : document_.children()) read_top(node);
    } catch (const InputError& fault) {
      throw InputError(place_at(current_.offset_debug()), "{}", fault.what());
    }
    if (platform_.nodes().empty()) throw InputError(Place{path_}, "this platform has no hosts");
    if (properties_ > 0) {
      ignored.push_back(fmt::format("{}, which only SimGrid's plug-ins and programs read",
                                    format_count(properties_, "<prop> element")));
    }
    return std::move(platform_);
  }

 private:
  [[nodiscard]] Place place_at(std::ptrdiff_t offset) const {
    return {path_, 1 + count_lines(std::string_view(text_).substr(0, std::max<std::ptrdiff_t>(offset, 0)))};
  }

  /// Calls `visit(element, node)` for each child element that is not a property. It returns whether it knew the tag.
  void for_each_child(pugi::xml_node parent, const std::function<bool(Element&, pugi::xml_node)>& visit) {
    for (const pugi::xml_node node : parent.children()) {
      current_ = node;
      Element element(node);
      if (node.type() != pugi::node_element)
        throw InputError("the text {} means nothing here", quote(trim(node.value())));
      if (element.tag() == "prop") {
        ++properties_;
        continue;
      }
      if (!visit || !visit(element, node)) {
        throw InputError("<{}> is not supported within <{}>", printable(element.tag()), parent.name());
      }
      current_ = node;
      element.refuse_other_attributes();
    }
    current_ = parent;
  }

  void read_top(pugi::xml_node node) {
    current_ = node;
    if (node.type() == pugi::node_doctype) {
      if (std::string_view(node.value()).find("<!ENTITY") == std::string_view::npos) return;
      throw InputError("<!ENTITY> is not supported; write the values out");
    }
    if (std::string_view(node.name()) != "platform") throw InputError("a SimGrid platform begins with <platform>");
    read_members(node, Platform::root, Platform::WayKind::route);
  }

  void read_zone(Element& element, pugi::xml_node node, AreaId parent) {
    enum class Routing : std::uint8_t { full, none, floyd, dijkstra, dijkstra_cache };
    const auto routing = static_cast<Routing>(element.choice("routing", "Full None Floyd Dijkstra DijkstraCache"));
    const Platform::Ties ties = routing > Routing::floyd ? Platform::Ties::dijkstra : Platform::Ties::floyd;
    read_members(node, platform_.add_area(element.text("id"), parent, ties),
                 routing >= Routing::floyd ? Platform::WayKind::hop : Platform::WayKind::route);
  }

  void read_members(pugi::xml_node zone, AreaId area, Platform::WayKind kind) {
    for_each_child(zone, [&](Element& element, pugi::xml_node node) {
      const std::string_view tag = element.tag();
      if (tag == "zone" || tag == "AS") {
        read_zone(element, node, area);
        return true;
      }
      if (tag == "route" || tag == "zoneRoute" || tag == "ASroute") {
        read_route(element, node, area, kind);
        return true;
      }
      if (tag == "host") {
        platform_.add_node(element.text("id"), area, read_host(element));
      } else if (tag == "router") {
        platform_.add_node(element.text("id"), area, {});
      } else if (tag == "link") {
        read_link(element);
      } else if (tag == "cluster") {
        read_cluster(element, area);
      } else {
        return false;
      }
      for_each_child(node, {});
      return true;
    });
  }

  Platform::Trace trace(Element& element, const char* name, TraceKind kind) {
    if (!element.has(name)) return nullptr;
    Platform::Trace& known = traces_[{std::string(element.text(name)), kind}];
    if (known) return known;
    Input profile = open_profile_(element.text(name));
    return known = read_trace(profile, kind);
  }

  Platform::Host read_host(Element& element) {
    const std::vector<std::string_view> speeds = split(element.text("speed"), ",");
    const std::uint32_t state = parse_count(element.text_or("pstate", "0"), 0);
    if (state >= speeds.size()) throw InputError("pstate {} has no speed", state);
    const double speed = parse_speed(speeds[state]).value_or(0);
    if (speed <= 0 || std::isinf(speed))
      throw InputError("speed={} is not a speed above 0, such as 1Gf", quote(speeds[state]));
    const char* const speed_file = element.has("availability_file") ? "availability_file" : "speed_file";
    return {speed, static_cast<std::int32_t>(parse_count(element.text_or("core", "1"), 1)),
            trace(element, speed_file, TraceKind::factor), trace(element, "state_file", TraceKind::share)};
  }

  void read_link(Element& element) {
    constexpr std::array sharings{LinkSharing::shared, LinkSharing::split_duplex, LinkSharing::split_duplex,
                                  LinkSharing::fat_pipe};
    const LinkSharing sharing = sharings[element.choice("sharing_policy", "SHARED SPLITDUPLEX FULLDUPLEX FATPIPE")];
    platform_.add_link(element.text("id"), {element.bandwidth("bandwidth"), element.latency("latency"), sharing, false,
                                            trace(element, "bandwidth_file", TraceKind::bandwidth),
                                            trace(element, "latency_file", TraceKind::latency),
                                            trace(element, "state_file", TraceKind::share)});
  }

  void read_cluster(Element& element, AreaId area) {
    constexpr std::array sharings{LinkSharing::split_duplex, LinkSharing::split_duplex, LinkSharing::shared,
                                  LinkSharing::fat_pipe};
    Platform::Cluster cluster;
    cluster.name = element.text("id");
    cluster.wiring.topology = static_cast<ClusterTopology>(element.choice("topology", "FLAT FAT_TREE TORUS"));
    cluster.prefix = element.text_or("prefix", "");
    cluster.suffix = element.text_or("suffix", "");
    cluster.numbers = parse_radical(element.text("radical"));
    cluster.router = element.text_or("router_id", cluster.prefix + cluster.name + "_router" + cluster.suffix);
    cluster.host = read_host(element);
    cluster.link = {element.bandwidth("bw"), element.latency("lat"),
                    sharings[element.choice("sharing_policy", "SPLITDUPLEX FULLDUPLEX SHARED FATPIPE")]};
    const bool is_fat = element.choice("bb_sharing_policy", "SHARED FATPIPE") == 1;
    if (element.has("bb_bw") || element.latency("bb_lat") > 0) {
      cluster.backbone = {element.bandwidth("bb_bw"), element.latency("bb_lat"),
                          is_fat ? LinkSharing::fat_pipe : LinkSharing::shared};
    }
    if (element.has("loopback_bw") || element.latency("loopback_lat") > 0) {
      cluster.loopback = {element.bandwidth("loopback_bw"), element.latency("loopback_lat"), LinkSharing::fat_pipe};
    }
    if (cluster.wiring.topology == ClusterTopology::fat_tree) {
      cluster.wiring.levels = parse_fat_tree(element.text("topo_parameters"));
    } else if (cluster.wiring.topology == ClusterTopology::torus) {
      cluster.wiring.dimensions = parse_counts(element.text("topo_parameters"));
    }
    element.refuse_other_attributes();
    platform_.add_cluster(std::move(cluster), area);
  }

  Endpoint route_end(Element& element, AreaId area, const char* name, const char* gateway) {
    if (element.tag() == "route") {
      const Endpoint node = platform_.node_named(element.text(name));
      if (platform_.nodes()[node].area == area) return node;
      throw InputError("{} is not a member of this zone; join zones with <zoneRoute>", quote(element.text(name)));
    }
    const Endpoint node = platform_.node_named(element.text(gateway));
    const AreaId zone = platform_.holder(area, node).value_or(area);
    if (zone != area && platform_.areas()[zone].name == element.text(name)) return node;
    throw InputError("the gateway {} is not in a zone {} within this one", quote(element.text(gateway)),
                     quote(element.text(name)));
  }

  void read_route(Element& route, pugi::xml_node node, AreaId area, Platform::WayKind kind) {
    const Endpoint from = route_end(route, area, "src", "gw_src");
    const Endpoint to = route_end(route, area, "dst", "gw_dst");
    std::vector<LinkId> links;
    for_each_child(node, [&](Element& element, pugi::xml_node /*node*/) {
      if (element.tag() != "link_ctn") return false;
      const LinkId link = platform_.link_named(element.text("id"));
      links.push_back(element.choice("direction", "NONE UP DOWN") == 2 ? platform_.reverse(link) : link);
      return true;
    });
    platform_.add_way(area, kind, from, to, std::move(links), route.choice("symmetrical", "YES NO") == 0);
  }

  std::string path_;
  std::string text_;
  const ProfileOpener& open_profile_;
  pugi::xml_document document_;
  pugi::xml_node current_;  ///< Where an error is.
  Platform platform_;
  std::map<std::pair<std::string, TraceKind>, Platform::Trace> traces_;
  std::size_t properties_ = 0;
};

}  // namespace

bool is_simgrid_platform(std::string_view head) {
  return trim(head).starts_with('<') && head.find("<platform") != std::string_view::npos;
}

Platform read_simgrid_platform(const std::string& path, std::vector<std::string>& ignored) {
  Input input(path);
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  return read_simgrid_platform(input, [&](std::string_view name) { return Input((folder / name).string()); }, ignored);
}

Platform read_simgrid_platform(Input& input, const ProfileOpener& open_profile, std::vector<std::string>& ignored) {
  return Reader(input, open_profile).read(ignored);
}

}  // namespace gridwright
