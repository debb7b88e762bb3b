#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/chunks.hpp>
#include <gridwright/formats/logs/scanning.hpp>

// Records and their fields, whatever the format.
namespace gridwright::logs {

/// Whether a record of the chunk is the file's last, and lacks its newline. It then counts only if it proves whole.
inline bool is_unfinished(const Chunk& chunk, std::string_view record) {
  return chunk.ends_unfinished && record.data() + record.size() + 1 >= chunk.text.data() + chunk.text.size();
}

/// Calls `read`, and reports an InputError from it as damage to `record`, or as a line that is still being written.
template <class Read>
void read_record(Chunk& chunk, std::string_view record, Read read) {
  if (is_unfinished(chunk, record)) chunk.unfinished = record.data();
  try {
    read();
  } catch (const InputError& fault) {
    if (is_unfinished(chunk, record)) {
      chunk.is_half_written = true;
    } else {
      chunk.damaged(std::to_address(record.begin()), fault.what());
    }
  }
}

/// Reads each line that is neither blank nor a `#` comment as a record.
void read_lines(Chunk& chunk, const std::function<void(std::string_view)>& read);

/// The first of the top few lines that `is_record` accepts; empty if there is none. One damaged line does not hide a
/// file's format.
std::string_view first_record(std::string_view head, bool (*is_record)(std::string_view));

/// A field that the bill depends on. Throws InputError unless it is a number.
double needed_number(std::string_view what, std::string_view text);

/// The same for Unix seconds, where 0 means never and becomes unknown.
double needed_time(std::string_view what, std::string_view text);

/// A field whose junk harms nothing: unknown unless it is a number.
double loose_number(std::string_view text);

/// Seconds in `[D-][[H:]M:]S[.fraction]`; unknown for other text.
Seconds clock_seconds(std::string_view text);

/// A size such as `4gb` or `62.50G` in MiB, where every prefix is binary and a bare number is `bare_unit` MiB.
double size_in_mebibytes(std::string_view text, double bare_unit);

}  // namespace gridwright::logs
