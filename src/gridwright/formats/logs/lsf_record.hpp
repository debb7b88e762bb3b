#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/formats/chunks.hpp>
#include <gridwright/formats/logs/run.hpp>

// What lsb.acct and lsb.events have in common.
namespace gridwright::logs {

/// The tokens of one record: words and quoted strings between blanks. Positions count from 1, as in LSF's manual.
class LsfRecord {
 public:
  /// Splits the first record of `rest`, which is part of a chunk, and removes it.
  void take(std::string_view& rest);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool has_open_quote() const { return has_open_quote_; }
  [[nodiscard]] bool is_quoted(std::size_t at) const { return at <= count_ && text_[starts_[at]] == '"'; }

  /// A token without its outer quotes; empty past the end.
  [[nodiscard]] std::string_view operator[](std::size_t at) const;

  /// Throws InputError if the record ends before `at`.
  void require(std::size_t at) const;

  /// A count of the tokens that follow it. Throws InputError.
  [[nodiscard]] std::size_t count(std::string_view what, std::size_t at) const;

 private:
  std::string_view text_;
  std::vector<std::uint32_t> starts_;
  std::size_t count_ = 0;
  bool has_open_quote_ = false;
};

/// Calls `read` for each record, and reports the lines that are none as damaged.
void read_lsf_records(Chunk& chunk, const std::function<void(const LsfRecord&)>& read);

/// The length of the whole records at the start of `text`.
std::size_t whole_lsf_records(std::string_view text);

/// Whether a line begins like `"JOB_FINISH" "10.1"`.
bool is_lsf_record(std::string_view line);

/// Sets the cores and nodes from `count` entries, each a slot or `16*host`, and `hosts` to their names if it is given.
void read_lsf_hosts(const LsfRecord& record, std::size_t first, std::size_t count, Run& run, std::string* hosts);

/// Sets the memory and GPUs that a resource requirement reserves on each of the run's nodes.
void read_lsf_reservation(std::string_view requirement, Run& run);

/// The ids in a condition such as `done(7) && ended(8)`, separated by blanks.
std::string lsf_dependencies(std::string_view condition);

/// `7`, or `7[3]` for an element of an array.
std::string lsf_id(std::string_view job, double index);

JobState lsf_state(double status, double termination_reason, bool has_started);

/// User plus system time, from the 19 figures of resource usage that begin at `at`.
Seconds lsf_cpu_time(const LsfRecord& record, std::size_t at);

bool is_lsf_exclusive(std::string_view options);

}  // namespace gridwright::logs
