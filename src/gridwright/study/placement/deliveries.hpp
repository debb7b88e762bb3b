#pragma once

#include <gridwright/formats/output.hpp>
#include <gridwright/study/placement/place_request.hpp>

namespace gridwright {

/// The files that a request asks for. They are opened before the search, so that a bad path wastes no time.
class Deliveries {
 public:
  /// `problem` is null unless it is one of processors, which the launchers' files and the programme need.
  Deliveries(const PlaceOutputs& outputs, std::vector<std::string> inputs, const PlacementProblem* problem = nullptr);

  void deliver(const Datum& result, const Assignment& assignment = {});

 private:
  void open(const std::optional<std::string>& path, std::string_view option, std::optional<OutputFile>& file);
  void export_programme(const std::string& path, const PlacementProblem& problem);

  std::optional<std::string> folder_;
  std::vector<std::string> inputs_;  ///< And the files opened so far.
  std::vector<std::string> hosts_;
  std::optional<OutputFile> rankfile_;
  std::optional<OutputFile> hostfile_;
};

}  // namespace gridwright
