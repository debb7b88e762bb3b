#pragma once

#include <string>
#include <vector>

#include <gridwright/report/source.hpp>

// Results as one HTML page, which `save_report` in html.hpp writes.
namespace gridwright {

class SweepResult;
class UsageStudy;

struct ReportOptions {
  bool is_anonymous = false;
  std::string command;  ///< That made the result, if the page is to state it.
};

/// The most runs that a report sets side by side.
inline constexpr std::size_t most_reported_runs = 8;

/// Of one result of any kind, or of simulations side by side, the first being the baseline. Throws InputError.
std::string report_html(std::vector<Source> sources, const ReportOptions& options = {});

/// The same, of folders that `--out` wrote.
std::string report_of_folders(const std::vector<std::string>& folders, const ReportOptions& options = {});

/// Throws InputError for more than 50,000 combinations.
/// Throws InputError for a sweep that is too large for a page.
void check_sweep_can_be_reported(double combinations);

std::string sweep_report_html(const SweepResult& sweep, const ReportOptions& options = {});

/// The study's request must have `is_reported`.
std::string usage_report_html(const UsageStudy& study, const ReportOptions& options = {});

}  // namespace gridwright
