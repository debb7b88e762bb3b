#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/packing.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// JSON and CSV are recognised by their content; files of bare numbers are not.
enum class ProblemFormat : std::uint8_t { recognise, etc, qaplib, ctap, metis, bpp, vbp };

/// What the user says beside the file. A problem that has no use for one of these refuses it.
struct ProblemOptions {
  ProblemFormat format = ProblemFormat::recognise;
  std::optional<std::string> traffic_file;   ///< A CSV matrix, beside one of execution costs.
  std::optional<std::string> distance_file;  ///< Likewise.
  bool is_directed = false;                  ///< Both halves of a symmetric traffic matrix are paid for.
  std::optional<std::string> processors;     ///< A topology, a list of speeds, or a JSON file.
  std::optional<Processors> platform;        ///< For a workflow, what `processors` stands for if the caller read it.

  std::optional<double> bandwidth;
  std::optional<double> latency;
  std::optional<double> imbalance;  ///< The share by which a graph's processors may exceed the mean load.
  std::optional<double> traffic_weight;
  std::optional<Objective> objective;
};

/// Adds to `notices` whatever it had to assume. Throws InputError.
PlacementProblem read_placement_problem(Input& input, const ProblemOptions& options, std::vector<std::string>& notices);

/// For the formats `bpp` and `vbp`. There are as many bins as items. Throws InputError.
Packing read_packing(Input& input, const ProblemOptions& options);

/// Throws InputError if any option was given, since `problem` has no use for them.
void refuse_problem_options(const ProblemOptions& options, std::string_view problem);

}  // namespace gridwright
