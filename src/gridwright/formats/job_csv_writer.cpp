#include <utility>

#include <gridwright/core/parallel.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/model/job_columns.hpp>

namespace gridwright {
namespace {

constexpr std::size_t rows_per_batch = 4096;

void append_cell(std::string& out, Time value) { append_csv_number(out, value.seconds()); }
void append_cell(std::string& out, double value) { append_csv_number(out, value); }
void append_cell(std::string& out, JobState value) { out += to_string(value); }
void append_cell(std::string& out, std::string_view value) { append_csv_text(out, value); }
void append_cell(std::string& out, std::int32_t value) {
  if (is_known(value)) append_csv_number(out, value);
}

void append_rows(std::string& out, const JobTable& jobs, std::span<const JobColumn* const> columns, std::size_t first) {
  for (std::size_t row = first; row < std::min(first + rows_per_batch, jobs.size()); ++row) {
    for (const JobColumn* column : columns) {
      std::visit([&](auto member) { append_cell(out, (jobs.*member)[row]); }, column->member);
      out += ',';
    }
    out.back() = '\n';
  }
}

}  // namespace

void write_job_csv(const JobTable& jobs, Output& output) {
  std::vector<const JobColumn*> columns;
  std::vector<std::string_view> names;
  for (const JobColumn& column : job_columns()) {
    if (!column.is_in(jobs) && !is_one_of(column.name, "id submit start end cores")) continue;
    columns.push_back(&column);
    names.push_back(column.name);
  }
  output.write(join(names, ",") + '\n');

  struct Batch {
    std::size_t first = 0;
    std::string text;
  };
  std::vector<Batch> batches(pipeline_slots());
  std::size_t next = 0;
  run_pipeline(
      [&](std::size_t slot) {
        batches[slot].first = std::exchange(next, next + rows_per_batch);
        return batches[slot].first < jobs.size();
      },
      [&](std::size_t slot) {
        // Built outside the slot: neighbouring slots share a cache line.
        std::string text = std::move(batches[slot].text);
        text.clear();
        append_rows(text, jobs, columns, batches[slot].first);
        batches[slot].text = std::move(text);
      },
      [&](std::size_t slot) { output.write(batches[slot].text); });
}

}  // namespace gridwright
