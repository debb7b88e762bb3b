#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/formats/input.hpp>

// The files that an OptorSim parameter file names, each as it is written. Every reader throws InputError.
namespace gridwright {

/// Calls `on_line` with each line that is not empty, without its `#` comment.
void for_each_line(Input& input, const std::function<void(std::string_view, const Place&)>& on_line);

/// A number from 0 to 1e15. `what` names it in the message.
double read_amount(std::string_view text, std::string_view what, const Place& place);

struct OptorSite {
  Place place;
  double speed = 0;                 ///< Worker nodes times their capacity; 0 if it computes nothing.
  std::optional<double> megabytes;  ///< Of all its storage elements.
  std::vector<double> megabits;     ///< A second, to each site; 0 for no link.
};

std::vector<OptorSite> read_optor_grid(Input& input);

struct OptorFile {
  Place place;
  std::string name;
  double megabytes;
  double index;
};

struct OptorJob {
  Place place;
  std::string name;
  std::vector<std::string> files;
  std::vector<std::size_t> sites;
  double probability = 0;
  double latency = 0;
  double factor = 0;
  std::optional<double> fraction;  ///< Without one it is never submitted.
};

struct OptorJobs {
  std::vector<OptorFile> files;
  std::vector<OptorJob> jobs;
};

OptorJobs read_optor_jobs(Input& input, const std::vector<OptorSite>& sites);

/// A cell of the matrix of background traffic.
struct OptorBackground {
  Place place;
  std::string file;  ///< `-` for the default.
  double hours = 0;  ///< What to add to the time of day.
};

std::vector<std::vector<OptorBackground>> read_optor_backgrounds(Input& input, std::size_t sites);

/// The mean free part of a link in each half hour of the day.
std::vector<double> read_optor_shares(Input& input);

}  // namespace gridwright
