#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/log.hpp>

// Large files are parsed on all cores, a few hundred KiB at a time, so that their text is never in memory at once.
namespace gridwright {

/// The longest record or line that any reader accepts.
inline constexpr std::size_t longest_record = std::size_t{64} << 20;

/// Some whole records of a file, and what a parser made of them.
struct Chunk {
  /// Ends with a newline, and is followed by 64 readable bytes.
  std::string_view text;

  /// Whether this is the end of a file whose last line had no newline of its own.
  bool ends_unfinished = false;

  JobTable jobs;
  Tally skipped;

  /// Reports a bad record, at a position in `text`. Drops whatever was set in row `jobs.size()`, so set `submit` last.
  void damaged(const char* where, std::string cause);

  std::vector<std::pair<const char*, std::string>> damage;

  /// Where a last record without its newline begins, and whether it was left out as still being written.
  const char* unfinished = nullptr;
  bool is_half_written = false;
};

/// How a format is read in chunks.
struct ChunkReader {
  /// Runs on any thread. Optional.
  std::function<void(Chunk&)> parse;

  /// The length of the whole records at the start of some text. By default, of its whole lines.
  std::function<std::size_t(std::string_view)> whole_records;

  /// Runs in file order, before the chunk's jobs are added to the log. Optional.
  std::function<void(Chunk&)> in_order;
};

/// Reads the rest of `input` into `log`. The first damaged record is an InputError with its line, unless `skip_bad`.
void read_chunks(Input& input, const ChunkReader& reader, bool skip_bad, Log& log);

}  // namespace gridwright
