#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/formats/result_folder.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// A result to report on, whether it is in a folder or in memory.
struct Source {
  std::string label;
  Datum summary;
  JobTable jobs;

  /// The text of one of its other files; empty if it has none of that name.
  std::function<std::string(std::string_view name)> file = [](std::string_view) { return std::string(); };

  /// A name from those files as the report may show it.
  std::function<std::string(std::string_view)> shown = [](std::string_view name) { return std::string(name); };

  JobTable baseline;  ///< Of a change, the jobs without it; filled by `read_baseline`.

  void read_baseline();

  /// Gives each row of one of its CSV files as a record. Only the `names` columns are text.
  void each_row(std::string_view name, std::string_view names, const std::function<void(const Datum&)>& take) const;
};

/// Throws InputError unless the folder holds a whole result of this version or an earlier one.
Source source_in_folder(const std::string& folder);

/// What the files write from must outlive the source.
Source source_in_memory(Datum summary, JobTable jobs, std::vector<ResultFile> files);

}  // namespace gridwright
