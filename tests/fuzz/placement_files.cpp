#include <algorithm>

#include <gridwright/formats/placement/problem_reader.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/model/storage/extra_specs.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

bool are_amounts(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value >= 0; });
}

void check_traffic(const std::vector<Traffic>& traffic, std::size_t items) {
  for (const auto& [from, to, volume] : traffic) {
    require(std::max<std::size_t>(from, to) < items && volume >= 0, "traffic is an amount between two items");
  }
}

void check(const AllocationProblem& problem) {
  check_traffic(problem.traffic, problem.modules.count);
  require(problem.execution.empty() || problem.execution.rows() == problem.modules.count, "each module has costs");
  require(problem.distance.rows() == problem.processors.count, "each processor has distances");
  require(are_amounts(problem.execution.cells()) && are_amounts(problem.distance.cells()), "no cost is negative");
  for (const ResourceLimit& limit : problem.limits) {
    require(limit.need.size() == problem.modules.count && limit.capacity.size() == problem.processors.count,
            "a limit covers every module and processor");
  }
}

void check(const Workflow& problem) {
  check_traffic(problem.edges, problem.tasks.count);
  require(are_amounts(problem.execution.cells()), "no time is negative");
  require(topological_order(problem).size() == problem.tasks.count, "there is no cycle");
}

void read_problem(Input& input, std::string_view format) {
  const std::vector<std::string_view> names{"", "etc", "qaplib", "ctap", "metis", "bpp", "vbp"};
  const std::size_t index = std::ranges::find(names, format) - names.begin();
  ProblemOptions options{.format = static_cast<ProblemFormat>(index % names.size())};
  if (format == "bpp" || format == "vbp") {
    require(are_amounts(read_packing(input, options).sizes.cells()), "no size is negative");
    return;
  }
  if (format == "metis" || format == "wfformat") options.processors = "complete:3";
  if (format == "processors") {
    // Anything else could name a file.
    if (input.head().find_first_of("./-") != std::string_view::npos) return;
    options.processors = input.head();
    options.format = ProblemFormat::metis;
    input = Input("fuzz", "3 2\n2\n1 3\n2\n");
  }
  std::vector<std::string> notices;
  std::visit([](const auto& problem) { check(problem); }, read_placement_problem(input, options, notices));
}

/// The other files are fixed.
void read_storage(const std::string& text, std::string_view format) {
  const auto input_for = [&](std::string_view own, const char* otherwise) {
    return Input("fuzz", format == own ? text : otherwise);
  };
  Input pools = input_for("pools", R"([{"name": "p", "capabilities": {"a": 1, "b": ["x", true], "c": {"d": "y"}}}])");
  Input volumes = input_for("volumes", "id,size_gb,volume_type\nv,1,t\n");
  Input types = input_for("volume-types", R"({"t": {"capabilities:a:b": ">= 1", "storage_protocol": "<in> F"}})");
  Input zones = input_for("zones", R"({"p": "z"})");
  Storage storage;
  std::vector<std::string> notices;
  read_pools(pools, {}, storage);
  read_volumes(volumes, {}, storage, notices);
  read_volume_types(types, storage);
  for (const Volume& volume : storage.volumes) {
    require(volume.size >= 0 && volume.iops >= 0 && volume.lifetime >= 0, "no amount is negative");
    require(volume.pool < std::ssize(storage.pools), "a volume's pool exists");
    static_cast<void>(has_capabilities(storage.pools.front(), storage.types.at(volume.type)));
  }
  read_zones(zones, storage, notices);
}

}  // namespace

bool placement_file(std::string_view format, const std::string& text) {
  format.remove_prefix(std::string_view("place-").size());
  Input input("fuzz", text);
  const bool is_storage = format.starts_with("volume") || format == "pools" || format == "zones";
  is_storage ? read_storage(text, format) : read_problem(input, format);
  return true;
}

}  // namespace gridwright::fuzz
