#pragma once

#include <optional>
#include <span>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/table_fields.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/model/log.hpp>

// The rules of a job table, whether it comes as CSV or as arrays. Each throws InputError.
namespace gridwright {

/// In the order of `job_columns`.
const TableFields& job_fields();

/// Throws unless the columns tell how long a job runs.
void require_job_length(std::span<const TableColumn> columns, const Place& place);

void set_job_text(const JobColumn& column, JobTable& jobs, Row row, std::string_view cell);

/// A limit that is no duration: `forever` for a word such as `unlimited`, and unknown for -1.
std::optional<Seconds> special_limit(std::string_view cell);

/// Checks a row whose other cells are set, and fills in what follows from them.
void finish_job(JobTable& jobs, Row row, Time submit);

/// No clock that begins with its log reads sixteen years at the first job.
bool has_unix_times(const JobTable& jobs);

}  // namespace gridwright
