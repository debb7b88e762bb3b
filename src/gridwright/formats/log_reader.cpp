#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/formats/swf.hpp>

namespace gridwright {
namespace {

struct LogFormat {
  std::string_view name;
  bool (*recognises)(std::string_view head, const ReadOptions& options);
  Log (*read)(Input& input, const ReadOptions& options);
};

/// The first that recognises a file reads it, so the more particular come first.
constexpr auto formats = std::to_array<LogFormat>({
    {"swf", is_swf, read_swf},
    {"csv", is_job_csv, read_job_csv},
});

void append(Log& all, Log next) {
  all.jobs.append(std::move(next.jobs));
  if (all.format.find(next.format) == std::string::npos) all.format += ", " + next.format;
  all.cores = std::max(all.cores, next.cores);
  all.skipped.add(next.skipped);
  all.ignored.insert(all.ignored.end(), next.ignored.begin(), next.ignored.end());
  all.notices.insert(all.notices.end(), next.notices.begin(), next.notices.end());
}

}  // namespace

Log read_log(Input& input, const ReadOptions& options) {
  std::string_view head = input.head();
  if (trim(head).empty()) throw InputError(Place{input.name()}, "the file is empty");
  for (const LogFormat& format : formats) {
    if (!format.recognises(head, options)) continue;
    Log log = format.read(input, options);
    log.format = format.name;
    return log;
  }
  const std::size_t line = 1 + count_lines(take_while(head, is_blank));
  throw InputError(Place{input.name(), line},
                   "{} does not begin a log of any known format; a job table needs a header such as "
                   "'submit,runtime,cores'",
                   quote(trim(take_until(head, '\n'))));
}

Log read_logs(std::span<const std::string> paths, const ReadOptions& options) {
  Log all;
  for (const std::string& path : paths) {
    Input input(path);
    if (&path == paths.data()) {
      all = read_log(input, options);
    } else {
      append(all, read_log(input, options));
    }
  }
  return all;
}

}  // namespace gridwright
