#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/model/platform/route_finder.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/placement/platform_processors.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {
namespace {

std::shared_ptr<const Platform> platform_in(const std::string& path, std::vector<std::string>& notices) {
  Settings settings = is_scenario_file(path) ? read_scenario({&path, 1}) : Settings(scenario_declaration());
  if (!is_scenario_file(path)) settings.at("platform.file", {"--processors"}).assign({path}, {"--processors"});
  return read_platform(Scope(settings), notices);
}

/// The host of each core.
std::vector<Endpoint> add_cores(const Platform& platform, const Place& place, Processors& processors) {
  std::vector<Endpoint> hosts;
  for (Endpoint node = 0; node < platform.nodes().size(); ++node) {
    const Platform::Host& host = platform.nodes()[node].host;
    if (host.cores > 0) check_placement_size(1, hosts.size() + host.cores, false, place);
    for (std::int32_t core = 0; core < host.cores; ++core) {
      const std::string name(platform.node_name(node));
      processors.roster.names.push_back(host.cores == 1 ? name : fmt::format("{}:{}", name, core));
      processors.speed.push_back(host.speed);
      hosts.push_back(node);
    }
  }
  processors.roster.count = hosts.size();
  return hosts;
}

void add_links(const Platform& platform, const std::vector<Endpoint>& hosts, Processors& processors) {
  processors.bandwidth = Matrix(hosts.size(), hosts.size(), impossible);
  processors.latency = Matrix(hosts.size(), hosts.size());
  RouteFinder routes(platform);
  for (std::size_t from = 0; from < hosts.size(); ++from) {
    for (std::size_t to = 0; to < hosts.size(); ++to) {
      if (hosts[from] == hosts[to]) continue;
      for (const LinkId link : routes.require(hosts[from], hosts[to])) {
        processors.bandwidth[from][to] = std::min(processors.bandwidth[from][to], platform.links()[link].bandwidth);
        processors.latency[from][to] += platform.links()[link].latency;
      }
    }
  }
}

bool varies(const Platform& platform) {
  const auto has_trace = [](const Platform::Node& node) { return node.host.speed_trace || node.host.state_trace; };
  return std::ranges::any_of(platform.nodes(), has_trace) ||
         std::ranges::any_of(platform.links(), &Platform::Link::varies);
}

}  // namespace

bool is_platform_file(const std::string& path) { return is_scenario_file(path) || to_lower(path).ends_with(".xml"); }

Processors platform_processors(const std::string& path, std::optional<double> recorded_speed,
                               std::vector<std::string>& notices) {
  const std::shared_ptr<const Platform> platform = platform_in(path, notices);
  Processors processors;
  const std::vector<Endpoint> hosts = platform ? add_cores(*platform, {path}, processors) : std::vector<Endpoint>();
  if (hosts.empty()) throw InputError(Place{path}, "there is no host to run the workflow on; add some to [platform]");
  try {
    add_links(*platform, hosts, processors);
  } catch (const InputError& fault) {
    throw InputError(Place{path}, "{}", fault.what());
  }
  const double unit = recorded_speed.value_or(std::ranges::min(processors.speed));
  for (double& speed : processors.speed) speed /= unit;
  if (!recorded_speed) {
    notices.push_back(fmt::format(
        "recorded run times are taken to hold at the platform's lowest speed, {:g}; --recorded-speed changes that",
        unit));
  }
  if (varies(*platform)) notices.push_back(Place{path}.locate("a placement leaves out the platform's traces"));
  return processors;
}

}  // namespace gridwright
