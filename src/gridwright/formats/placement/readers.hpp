#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/placement/problem_reader.hpp>

// The parts of `read_placement_problem`.
namespace gridwright {

using Notices = std::vector<std::string>;

AllocationProblem read_etc(Input& input);
AllocationProblem read_qaplib(Input& input);
AllocationProblem read_ctap(Input& input);
AllocationProblem read_metis(Input& input, Matrix distance, double imbalance, Notices& notices);
AllocationProblem read_csv_allocation(Input& input, const ProblemOptions& options, Notices& notices);
AllocationProblem read_json_allocation(const JsonValue& root, Notices& notices);
Packing read_bpp(Input& input);
Packing read_vbp(Input& input);
Workflow read_json_workflow(const JsonValue& root);
Workflow read_wfformat(const JsonValue& root, Processors processors, Notices& notices);

/// Distances from `complete:64`, `mesh:8x8`, `torus:4x4x4` or `tree:4x4x4`.
Matrix topology_distances(std::string_view topology);

Processors read_processors(Input& input);

/// The processors that `options` describe for a workflow.
Processors workflow_processors(const ProblemOptions& options, Notices& notices);

/// The cells of a square as traffic. A symmetric one counts each pair once, unless it is directed.
std::vector<Traffic> traffic_of(const Matrix& volumes, bool is_directed, Notices& notices);

/// Why a number cannot be a cost, a size or a time; empty if it can.
std::string_view fault_of_amount(double value);

}  // namespace gridwright
