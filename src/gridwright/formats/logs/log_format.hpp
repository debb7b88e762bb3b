#pragma once

#include <memory>
#include <string_view>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

// The accounting logs of schedulers. A format is one file, and one row in the table of `log_reader.cpp`.
namespace gridwright::logs {

/// Reads every file of one format into a log whose clock is Unix time. It may remember jobs from file to file.
class LogReader {
 public:
  LogReader(const ReadOptions& options, Log& log) : options_(options), log_(log) {}
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;
  virtual ~LogReader() = default;

  virtual void read(Input& input) = 0;

  /// After the last file: adds the jobs that are still running, and notices.
  virtual void finish() {}

 protected:
  /// Adds "COUNT NOUNs: REMARK" to the notices, unless the count is 0.
  void remark_on(std::size_t count, std::string_view noun, std::string_view remark);

  const ReadOptions& options_;
  Log& log_;
};

struct LogFormat {
  std::string_view name;
  bool (*recognises)(std::string_view head, const ReadOptions& options);
  std::unique_ptr<LogReader> (*open)(const ReadOptions& options, Log& log);

  /// For a format whose jobs span files: a number by which its files sort, oldest first.
  double (*position)(std::string_view head) = nullptr;
};

template <class Reader>
std::unique_ptr<LogReader> open_reader(const ReadOptions& options, Log& log) {
  return std::make_unique<Reader>(options, log);
}

LogFormat grid_engine_format();
LogFormat jobcomp_format();
LogFormat lsb_acct_format();
LogFormat lsb_events_format();
LogFormat maui_format();
LogFormat moab_format();
LogFormat pbs_format();
LogFormat sacct_format();
LogFormat sacct_json_format();

}  // namespace gridwright::logs
