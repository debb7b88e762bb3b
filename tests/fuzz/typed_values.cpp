// What people type in a cell, a setting or an option.
#include <algorithm>
#include <cmath>

#include <gridwright/core/distribution.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/cluster/task_group.hpp>
#include <gridwright/model/job_filter.hpp>
#include <gridwright/model/window_bound.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

/// So that one parser's refusal does not keep the text from the next.
template <class Step>
void attempt(Step step) {
  try {
    step();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

bool quantity(std::string_view /*format*/, const std::string& text) {
  if (const auto number = parse_number(text)) {
    require(std::isfinite(*number), "a number is finite");
    require(parse_number(fmt::format("{}", *number)) == number, "a number reads back as itself");
    static_cast<void>(format_number(*number, 2));
  }
  if (const auto whole = parse_integer(text))
    require(parse_number(text) == static_cast<double>(*whole), "a whole number is that number");
  for (const std::optional<double> amount : {parse_duration(text), parse_bytes(text), parse_bandwidth(text)})
    require(amount.value_or(0) >= 0, "no amount is negative");
  static_cast<void>(format_duration(parse_duration(text).value_or(0)));
  static_cast<void>(parse_flag(text));
  static_cast<void>(parse_job_state(text));
  require(printable(printable(text)) == printable(text), "printable text stays as it is");
  require(!natural_less(text, text), "nothing comes before itself");
  return true;
}

bool date(std::string_view /*format*/, const std::string& text) {
  static const Zone berlin("Europe/Berlin");
  for (const DateOrder order : {DateOrder::unknown, DateOrder::day_first, DateOrder::month_first}) {
    attempt([&] {
      const double instant = parse_date(text, berlin, order).value_or(0);
      require(std::isfinite(instant) && !berlin.format(instant).empty(), "a date is an instant");
    });
    attempt([&] { require(is_known(parse_window_bound(text, {berlin, order, 0})), "a bound is known"); });
  }
  for (const int weekday : parse_weekdays(text)) require(weekday >= 0 && weekday < 7, "a week has seven days");
  // The library keeps every name that it is asked for.
  if (text.starts_with('+') || text.starts_with('-')) static_cast<void>(Zone(text).format(0));
  return true;
}

bool names_many_hosts(std::string_view text) {
  return std::ranges::any_of(split(text, "\n"), [](std::string_view line) {
    double product = 1;
    for (take_until(line, '['); !line.empty(); take_until(line, '[')) {
      double most = 1;
      for (const std::string_view bound : split(take_until(line, ']'), ",-")) most += parse_number(bound).value_or(0);
      product *= most;
    }
    return product > 3000;
  });
}

bool host_list(std::string_view /*format*/, const std::string& text) {
  if (text.find('\n') != std::string::npos || names_many_hosts(text)) return false;
  const std::vector<std::string> names = expand_host_list(text);
  const std::vector<NumberedName> numbered(names.begin(), names.end());
  std::string written;
  HostListWriter writer(written);
  for (const NumberedName& name : numbered) writer.add(name);
  writer.finish();
  require(expand_host_list(written) == names, "a list reads back as it was written");
  return true;
}

bool distribution(std::string_view /*format*/, const std::string& text) {
  const Distribution draw(text);
  Random random(1, "fuzz");
  for (int i = 0; i < 20; ++i) require(draw(random) >= 0, "a draw is a number from 0");
  return true;
}

bool job_filter(std::string_view /*format*/, const std::string& text) {
  static const JobTable jobs = [] {
    Input table("jobs",
                "id,submit,runtime,limit,cores,memory,user,state,exclusive\n"
                "a,2025-01-01,5,1h,4,1G,alice,failed,true\nb,2025-02-01,7,,1,,bob,completed,false\n");
    return read_job_csv(table, {}).jobs;
  }();
  const JobFilter filter(text, jobs, {.origin = jobs.origin});
  for (Row row = 0; row < jobs.size(); ++row) static_cast<void>(filter.matches(jobs, row));
  static_cast<void>(filter.unknown_names(jobs));
  return true;
}

bool node_request(std::string_view /*format*/, const std::string& text) {
  Cluster cluster;
  cluster.nodes = {{"n1"}, {"n2"}};
  cluster.nodes[0].features = {"a", "b"};
  cluster.licenses.push_back({"a", 2});
  attempt([&] { require(cluster.nodes_with(text).count() <= 2, "features choose among the nodes"); });
  attempt([&] { static_cast<void>(parse_task_groups(text)); });
  for (const auto& [license, count] : parse_licenses(text, cluster)) require(count >= 0, "no count is negative");
  return true;
}

}  // namespace gridwright::fuzz
