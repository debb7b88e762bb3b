#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/placement/problem_reader.hpp>
#include <gridwright/place/place.hpp>

// The whole of the `place` command.
namespace gridwright {

/// The files to write, each if it is named.
struct PlaceOutputs {
  std::optional<std::string> folder;
  std::optional<std::string> rankfile;
  std::optional<std::string> hostfile;
  std::vector<std::string> hosts;        ///< Of the processors, for those two; by default their names.
  std::optional<std::string> programme;  ///< Ends in `.lp` or `.mps`.
};

/// With `pools`, the file holds volumes.
struct VolumeOptions {
  std::optional<std::string> pools;
  std::optional<std::string> types;
  std::optional<std::string> zones;
  std::vector<std::pair<std::string, std::string>> settings;  ///< Keys and values, as `--set` gives them.
  bool consolidates = false;
};

struct PlaceRequest {
  std::string file;

  /// `processors` may also name a scenario or a SimGrid platform.
  ProblemOptions problem;
  std::optional<double> recorded_speed;  ///< At which a workflow's times hold; by default the platform's lowest.
  VolumeOptions volumes;

  std::optional<Method> method = Method::automatic;  ///< Nothing compares all that apply.
  PlaceSettings settings;
  PlaceOutputs outputs;

  std::function<void(std::span<const std::string>)> on_notices = [](std::span<const std::string> /*notices*/) {};
  std::function<void(Method, const Milestone&)> on_progress;
  std::function<void()> on_start = [] {};  ///< Called once the input is read.
};

/// Reads, solves, audits and saves, and returns what `place --format json` prints. Throws InputError for bad input or a
/// proof that no placement exists, and std::runtime_error if none was found. Under MPI every rank calls it, and all
/// but the leader get null.
Datum place_file(const PlaceRequest& request, Executor& executor);

/// A row for each module, task, item or volume of such a result, or for each migration of a plan.
std::string assignment_csv(const Datum& result);

}  // namespace gridwright
