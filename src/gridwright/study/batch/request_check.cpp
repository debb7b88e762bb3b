#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/cluster/task_group.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/study/batch/request_check.hpp>

namespace gridwright {
namespace {

/// Calls `visit` once for each text that some job has in a column, and names that job in any error.
template <class Visitor>
void for_each_used(const JobTable& jobs, const NameColumn& column, Visitor visit) {
  std::vector<bool> is_seen(column.names().size());
  for (Row row = 0; row < column.size(); ++row) {
    if (column.id(row) == 0 || is_seen[column.id(row)]) continue;
    is_seen[column.id(row)] = true;
    try {
      visit(column[row]);
    } catch (const InputError& fault) {
      throw InputError("job {}: {}", quote(jobs.id[row]), fault.what());
    }
  }
}

}  // namespace

std::vector<std::string_view> node_requests_in(const JobTable& jobs) {
  std::vector<std::string_view> names =
      split("nodes memory memory_per_core disk gpus gpu_type features exclusive groups host data_location", " ");
  std::erase_if(names, [&](std::string_view name) { return !find_job_column(name)->is_in(jobs); });
  return names;
}

std::string some_names(const std::vector<std::string_view>& names) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> shown(std::min(names.size(), most_shown));
  std::transform(names.begin(), names.begin() + std::ssize(shown), shown.begin(), quote);
  return join(shown, ", ") + (names.size() > most_shown ? fmt::format(" and {} more", names.size() - most_shown) : "");
}

void check_requests(const JobTable& jobs, const Cluster& cluster, std::vector<std::string>& notices) {
  Names missing;
  const auto report = [&](std::string_view kind, std::string_view outcome) {
    if (missing.size() > 1)
      notices.push_back(fmt::format("the machine has no {} {}, so {}", kind, some_names(missing.all()), outcome));
    missing = {};
  };
  for_each_used(jobs, jobs.queue, [&](std::string_view queues) {
    for (const std::string_view name : split(queues, ","))
      missing.intern(cluster.partitions.empty() || cluster.find_partition(name) != nullptr ? "" : name);
  });
  if (!cluster.counts_cores_only) report("partition or class", "those jobs may run on any node");
  missing = {};
  for_each_used(jobs, jobs.licenses, [&](std::string_view wanted) {
    for (const std::string_view item : split(wanted, ",; "))
      missing.intern(parse_licenses(item, cluster).front().first < 0 ? item.substr(0, item.find_first_of(":*=")) : "");
  });
  report("licence", "no job waits for one");
  for_each_used(jobs, jobs.reservation, [&](std::string_view name) {
    missing.intern(contains(cluster.reservations, name, &Reservation::name) ? "" : name);
  });
  report("reservation", "the jobs that name it run like any other");
  if (cluster.counts_cores_only) return;

  const NodeNames nodes(cluster.nodes);
  for (const NameColumn* column : {&jobs.host, &jobs.data_location}) {
    for_each_used(jobs, *column, [&](std::string_view hosts) {
      for (const std::string& name : expand_host_list(hosts)) missing.intern(nodes.find(name) ? "" : name);
    });
  }
  report("node", "no job can run or has its data there");
}

}  // namespace gridwright
