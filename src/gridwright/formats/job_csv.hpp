#pragma once

#include <string_view>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/output.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

// The job table as CSV: a row per run, and columns by header in any order.
namespace gridwright {

bool is_job_csv(std::string_view head, const ReadOptions& options);
Log read_job_csv(Input& input, const ReadOptions& options);

/// For a table that Gridwright wrote, which needs none of the checks for a spreadsheet's slips.
Log read_result_jobs(Input& input, const ReadOptions& options = {.decimal_mark = '.'});

/// Writes the columns in use, and always `id`, `submit`, `start`, `end` and `cores`. Numbers read back exactly.
void write_job_csv(const JobTable& jobs, Output& output);

}  // namespace gridwright
