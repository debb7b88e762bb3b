#include <cmath>

#include <gridwright/analysis/usage.hpp>
#include <gridwright/formats/log_reader.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

void check_runs(const Log& log) {
  const JobTable& jobs = log.jobs;
  for (Row row = 0; row < jobs.size(); ++row) {
    require(std::isfinite(jobs.submit[row].seconds()), "every row has a submission");
    require(!(jobs.end[row] < jobs.start[row]), "no run ends before it starts");
    require(!(jobs.runtime[row] < 0), "no run time is negative");
    if (log.format == "csv" || log.format == "swf" || log.format == "batsim") continue;
    require(is_known(jobs.start[row]) == is_known(jobs.end[row]), "a run has a start and an end, or neither");
    require(is_known(jobs.start[row]) == is_known(jobs.runtime[row]), "only a run that started has a run time");
  }
}

void check_bill(const JobTable& jobs) {
  UsageQuery query{.keys = {"user"}};
  if (jobs.origin) query.keys.emplace_back("year");
  const UsageReport report(jobs, query);
  Usage sum;
  for (const UsageLine& line : report.lines()) sum += line.usage;
  const Usage& total = report.total().usage;
  require(sum.charged == total.charged && sum.cpu == total.cpu, "the lines add up to the total");
}

}  // namespace

bool log_file(std::string_view format, const std::string& text) {
  ReadOptions options{.skip_bad = true, .wanted = {.name = true, .hosts = true}};
  if (text.size() % 2 == 1) options.zone = Zone("Europe/Berlin");
  Input input = format == "archive" ? Input(scratch_file("log", text)) : Input("fuzz", text);
  const Log log = read_log(input, options);
  check_runs(log);
  check_bill(log.jobs);
  return log.format == format || format == "archive";
}

}  // namespace gridwright::fuzz
