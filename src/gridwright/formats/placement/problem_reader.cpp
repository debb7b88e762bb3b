#include <array>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/placement/readers.hpp>

namespace gridwright {
namespace {

constexpr double default_imbalance = 0.03;

/// Throws for an option that was given but is not among the `usable` ones.
void refuse_others(const ProblemOptions& options, std::string_view usable, std::string_view problem) {
  const std::initializer_list<std::pair<std::string_view, bool>> all{
      {"traffic", options.traffic_file.has_value()},
      {"distance", options.distance_file.has_value()},
      {"directed", options.is_directed},
      {"processors", options.processors.has_value()},
      {"bandwidth", options.bandwidth.has_value()},
      {"latency", options.latency.has_value()},
      {"imbalance", options.imbalance.has_value()},
      {"comm-weight", options.traffic_weight.has_value()},
      {"minimize", options.objective.has_value()}};
  for (const auto& [name, is_given] : all) {
    if (is_given && !is_one_of(name, usable)) throw InputError("--{} does not apply to {}", name, problem);
  }
}

PlacementProblem read_json_problem(Input& input, const ProblemOptions& options, Notices& notices) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  if (root.has("workflow")) {
    refuse_others(options, "processors bandwidth latency", "a workflow");
    return read_wfformat(root, workflow_processors(options, notices), notices);
  }
  if (root.has("edges")) {
    refuse_others(options, "", "a workflow that has its own processors and costs");
    return read_json_workflow(root);
  }
  refuse_others(options, "comm-weight minimize", "a JSON allocation");
  return read_json_allocation(root, notices);
}

PlacementProblem read_as_written(Input& input, const ProblemOptions& options, Notices& notices) {
  if (trim(input.head()).empty()) throw InputError(Place{input.name()}, "this file is empty");
  if (options.format == ProblemFormat::metis) {
    refuse_others(options, "processors imbalance comm-weight minimize", "a graph");
    if (!options.processors)
      throw InputError("a graph needs --processors, such as complete:64, mesh:8x8 or tree:4x4x4");
    return read_metis(input, topology_distances(*options.processors), options.imbalance.value_or(default_imbalance),
                      notices);
  }
  if (options.format != ProblemFormat::recognise) {
    refuse_others(options, "comm-weight minimize", "this format");
    if (options.format == ProblemFormat::etc) return read_etc(input);
    return options.format == ProblemFormat::qaplib ? read_qaplib(input) : read_ctap(input);
  }
  const char first = trim(input.head()).front();
  if (first == '{' || first == '[' || input.name().ends_with(".json"))
    return read_json_problem(input, options, notices);
  refuse_others(options, "traffic distance directed processors comm-weight minimize", "a CSV matrix");
  return read_csv_allocation(input, options, notices);
}

/// A file that is plainly for another option or command is named as such.
PlacementProblem read_or_redirect(Input& input, const ProblemOptions& options, Notices& notices) {
  const FileKind kind = kind_of_file(input.head());
  if (kind == FileKind::volumes && options.format == ProblemFormat::recognise)
    throw InputError(Place{input.name()}, "these are volumes; name the pools for them with --pools");
  try {
    return read_as_written(input, options, notices);
  } catch (const InputError&) {
    using enum FileKind;
    if (!contains(std::array{pools, volume_types, zones, transfers, rates, platform, configuration}, kind)) throw;
    throw InputError(Place{input.name()}, "this is no problem to place ({}); {}", to_string(kind), use_of(kind));
  }
}

}  // namespace

std::string_view fault_of_amount(double value) {
  if (value < 0) return "is negative";
  return value <= largest_cost ? "" : "is over 1e30, which is the most";
}

std::vector<Traffic> traffic_of(const Matrix& volumes, bool is_directed, Notices& notices) {
  const bool counts_once = !is_directed && volumes.is_symmetric();
  std::vector<Traffic> traffic;
  for (std::size_t from = 0; from < volumes.rows(); ++from) {
    for (std::size_t to = counts_once ? from : 0; to < volumes.rows(); ++to) {
      const double volume = volumes[from][to];
      if (volume > 0) traffic.push_back({static_cast<std::int32_t>(from), static_cast<std::int32_t>(to), volume});
    }
  }
  if (counts_once && !traffic.empty()) {
    notices.emplace_back("the traffic matrix is symmetric and not said to be directed, so each pair counts once");
  }
  return traffic;
}

Packing read_packing(Input& input, const ProblemOptions& options) {
  refuse_others(options, "", "bin packing");
  return options.format == ProblemFormat::bpp ? read_bpp(input) : read_vbp(input);
}

void refuse_problem_options(const ProblemOptions& options, std::string_view problem) {
  if (options.format != ProblemFormat::recognise) throw InputError("--as does not apply to {}", problem);
  refuse_others(options, "", problem);
}

PlacementProblem read_placement_problem(Input& input, const ProblemOptions& options, Notices& notices) {
  PlacementProblem problem = read_or_redirect(input, options, notices);
  if (auto* allocation = std::get_if<AllocationProblem>(&problem)) {
    allocation->traffic_weight = options.traffic_weight.value_or(allocation->traffic_weight);
    allocation->objective = options.objective.value_or(allocation->objective);
  } else {
    topological_order(std::get<Workflow>(problem), Place{input.name()});
  }
  return problem;
}

}  // namespace gridwright
