#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/readers.hpp>

namespace gridwright {
namespace {

constexpr double default_bandwidth = 125e6;
constexpr double least_rate = 1e-30;

/// Processors are numbered with the last dimension changing fastest.
double distance_between(std::size_t a, std::size_t b, std::string_view shape, const std::vector<std::size_t>& sides) {
  if (shape == "complete") return a == b ? 0 : 1;
  double distance = 0;
  double level = 1;
  for (auto side = sides.rbegin(); a != b; a /= *side, b /= *side, ++side, level *= 10) {
    const std::size_t gap = std::max(a % *side, b % *side) - std::min(a % *side, b % *side);
    const auto hops = static_cast<double>(shape == "torus" ? std::min(gap, *side - gap) : gap);
    distance = shape == "tree" ? level : distance + hops;
  }
  return distance;
}

/// `1,1,2.5`, `4x1,4x2` or `complete:8`.
std::vector<double> listed_speeds(std::string_view list) {
  if (list.starts_with("complete:")) return std::vector<double>(topology_distances(list).rows(), 1);
  std::vector<double> speeds;
  for (std::string_view item : split(list, ",")) {
    const std::int64_t copies = item.find('x') == item.npos ? 1 : parse_integer(take_until(item, 'x')).value_or(0);
    const double speed = parse_number(item).value_or(0);
    if (copies < 1 || speed < least_rate) {
      throw InputError("--processors: a workflow needs positive speeds, as in 1,1,2 or 4x1,4x2, or a file; not {}",
                       quote(list));
    }
    check_placement_size(1, speeds.size() + copies, false, Place{"--processors"});
    speeds.insert(speeds.end(), copies, speed);
  }
  return speeds;
}

/// One value for all pairs, or a matrix.
Matrix link_values(const JsonValue& value, std::size_t count, double if_null) {
  return value.is_list() ? value.matrix(count, "one for each processor", count, if_null)
                         : Matrix(count, count, value.amount());
}

}  // namespace

Processors read_processors(Input& input) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  root.allow_keys("speed bandwidth latency processor_names name description");
  const std::size_t count = root["speed"].items().size();
  check_placement_size(1, count, false, root.place());
  Processors processors{.roster = {count}, .speed = root["speed"].amounts(count, {})};
  if (std::ranges::min(processors.speed) < least_rate) throw root["speed"].error("must be positive");
  if (root.has("processor_names")) {
    processors.roster.names = root["processor_names"].names(count, "one for each processor");
  }
  if (root.has("latency")) processors.latency = link_values(root["latency"], count, 0);
  if (root.has("bandwidth")) {
    processors.bandwidth = link_values(root["bandwidth"], count, impossible);
    for (std::size_t i = 0; i < count; ++i) processors.bandwidth[i][i] = impossible;
    if (std::ranges::min(processors.bandwidth.cells()) < least_rate) throw root["bandwidth"].error("must be positive");
  }
  return processors;
}

Matrix topology_distances(std::string_view topology) {
  constexpr std::size_t most_dimensions = 12;
  std::string_view rest = topology;
  const std::string shape = to_lower(take_until(rest, ':'));
  const Place place{"--processors"};
  bool is_valid = is_one_of(shape, "complete mesh torus tree") && !rest.empty();
  std::vector<std::size_t> sides;
  std::size_t count = 1;
  while (is_valid && !rest.empty()) {
    const std::int64_t side = parse_integer(take_until(rest, 'x')).value_or(0);
    is_valid = side >= 1 && side <= INT32_MAX && sides.size() < most_dimensions;
    if (is_valid) check_placement_size(1, count *= sides.emplace_back(side), false, place);
  }
  if (!is_valid) {
    throw InputError(place, "expected a shape such as complete:64, mesh:8x8, torus:4x4x4 or tree:4x4x4, not {}",
                     quote(topology));
  }
  Matrix distance(count, count);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) distance[a][b] = distance[b][a] = distance_between(a, b, shape, sides);
  }
  return distance;
}

Processors workflow_processors(const ProblemOptions& options, Notices& notices) {
  Processors processors;
  if (!options.processors) {
    throw InputError(
        "a workflow needs --processors: speeds such as 1,1,2,4, a file that describes them, or a scenario");
  }
  if (options.platform) {
    processors = *options.platform;
  } else if (to_lower(*options.processors).ends_with(".json")) {
    Input input(*options.processors);
    processors = read_processors(input);
  } else {
    processors.speed = listed_speeds(*options.processors);
    processors.roster.count = processors.speed.size();
  }
  const std::size_t count = processors.roster.count;
  if (processors.bandwidth.empty() && !options.bandwidth) {
    notices.emplace_back("processors are taken to be linked at 1 Gbit/s; --bandwidth changes that");
  }
  if (processors.bandwidth.empty() || options.bandwidth) {
    processors.bandwidth = Matrix(count, count, options.bandwidth.value_or(default_bandwidth));
  }
  if (processors.latency.empty() || options.latency)
    processors.latency = Matrix(count, count, options.latency.value_or(0));
  return processors;
}

}  // namespace gridwright
