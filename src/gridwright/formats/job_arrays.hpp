#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

// The job table as arrays in memory, as another language hands them over.
namespace gridwright {

/// A column under any of its names. A cell is its number, else its text as people write it, else unknown.
struct JobArray {
  std::string name;
  Column<double> numbers;
  TextColumn texts;
};

struct JobArrays {
  std::size_t rows = 0;
  std::vector<JobArray> columns;
  std::optional<double> origin;       ///< As in a JobTable.
  std::optional<std::int32_t> cores;  ///< As in a Log.
};

/// By the rules of a job table in CSV. Throws InputError with the row, which counts from 0.
Log read_job_arrays(const JobArrays& arrays, const ReadOptions& options);

}  // namespace gridwright
