#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {
namespace {

/// In the order of JobState; the first spelling is ours.
constexpr std::array<std::string_view, 14> state_spellings{
    " unknown",
    "pending idle queued pend",
    "running run",
    "suspended",
    "completed done finished",
    "failed exit out_of_memory boot_fail",
    "timeout deadline",
    "cancelled canceled removed",
    "requeued",
    "preempted",
    "node_failure node_fail",
    "resized resizing",
    "held",
    "rejected",
};

template <class Visitor>
void for_each_member(Visitor visitor) {
  for (const JobColumn& column : job_columns()) std::visit(visitor, column.member);
}

void shift_clock(JobTable& jobs, Seconds by) {
  for (const JobColumn& column : job_columns()) {
    if (const auto* member = std::get_if<Column<Time> JobTable::*>(&column.member)) {
      for (Time& time : (jobs.**member).edit()) time = time + by;
    }
  }
}

}  // namespace

std::string_view to_string(JobState state) {
  std::string_view spellings = state_spellings[static_cast<std::size_t>(state)];
  return take_until(spellings, ' ');
}

std::optional<JobState> parse_job_state(std::string_view text) {
  const std::string_view word = take_until(text, ' ');  // Slurm writes "CANCELLED by 1000".
  for (std::size_t state = 0; state < state_spellings.size(); ++state) {
    if (is_one_of(word, state_spellings[state])) return static_cast<JobState>(state);
  }
  return {};
}

void JobTable::append(JobTable other) {
  const std::size_t first = size();
  if (first + other.size() > most_jobs) throw InputError("more than {} in one run", format_count(most_jobs, "job"));
  if (!origin) origin = other.origin;
  if (origin && other.origin && origin != other.origin) shift_clock(other, *other.origin - *origin);
  for_each_member([&](auto member) { (this->*member).append(first, other.*member); });
}

void JobTable::keep(std::span<const Row> rows) {
  for_each_member([&](auto member) { this->*member = (this->*member).select(rows); });
}

void JobTable::reserve(std::size_t rows) {
  for_each_member([&](auto member) {
    if (!(this->*member).empty()) (this->*member).reserve(rows);
  });
}

void JobTable::truncate(std::size_t rows) {
  for_each_member([&](auto member) {
    if ((this->*member).size() > rows) (this->*member).resize(rows);
  });
}

}  // namespace gridwright
