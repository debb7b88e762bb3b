#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <gridwright/analysis/grid_audit.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {
namespace {

double most_bandwidth(const Platform::Link& link) {
  return std::max(link.bandwidth, link.bandwidth_trace ? link.bandwidth_trace->highest() : 0);
}

}  // namespace

Faults audit_shared(const JobTable& runs, std::span<const Pool> pools, bool speed_is_steady) {
  Faults faults;
  if (!speed_is_steady) return faults;
  double cores = 0;
  for (const Pool& pool : pools) cores += pool.cores;
  std::vector<Row> rows;
  for (Row row = 0; row < runs.size(); ++row) {
    if (is_known(runs.end[row] - runs.start[row]) && runs.state[row] != JobState::held) rows.push_back(row);
  }
  const auto used = [&](Row row) { return runs.end[row] - runs.start[row] - known_or(runs.suspended[row], 0); };
  for (const Row row : rows) {
    const auto is_at_speed = [&](const Pool& pool) {
      const Seconds needed = known_or(runs.runtime[row], runs.work[row] / pool.speed);
      return std::abs(used(row) - needed) <= slack(needed, runs.end[row]);
    };
    if (runs.state[row] == JobState::completed && runs.attempt[row] <= 1 && std::ranges::none_of(pools, is_at_speed)) {
      faults.push_back(fault_of(runs, row, "does not get the core time that it needs"));
    }
  }

  // Every run that has ended must have had its time out of what the cores gave while the site was busy.
  std::vector<std::tuple<double, bool, Row>> changes;
  for (const Row row : rows) {
    changes.emplace_back(runs.start[row].seconds(), false, row);
    changes.emplace_back(runs.end[row].seconds(), true, row);
  }
  std::ranges::sort(changes);
  double wanted = 0;
  double given = 0;
  double taken = 0;
  double before = 0;
  for (const auto& [time, is_end, row] : changes) {
    if (wanted == 0) given = taken = 0;
    given += std::min(wanted, cores) * (time - std::exchange(before, time));
    wanted += is_end ? -runs.cores_held(row) : runs.cores_held(row);
    if (!is_end) continue;
    taken += (used(row) - slack(used(row), Time(time))) * runs.cores_held(row);
    if (taken > given) faults.push_back(fault_of(runs, row, "brings the core time used above what the site has"));
  }
  return faults;
}

Faults audit_budgets(const JobTable& runs, std::span<const double> budgets) {
  Faults faults;
  std::vector<double> spent(budgets.size());
  for (Row row = 0; row < runs.size(); ++row) {
    const NameId user = runs.user.id(row);
    if (runs.cost[row] < 0) faults.push_back(fault_of(runs, row, "has a cost below 0"));
    if (runs.cost[row] > 0 && (spent[user] += runs.cost[row]) > budgets[user] * (1 + 1e-9)) {
      faults.push_back(fault_of(runs, row, "takes its user over the budget"));
    }
  }
  return faults;
}

Faults audit_inputs(const JobTable& runs, std::span<const Time> arrivals) {
  Faults faults;
  for (Row row = 0, job = 0; row < runs.size(); ++row) {
    if (runs.input[row] > 0 && runs.start[row] < arrivals[job]) {
      faults.push_back(fault_of(runs, row, "starts before its input has arrived"));
    }
    job += runs.state[row] == JobState::requeued ? 0 : 1;
  }
  return faults;
}

Faults audit_links(const Platform& platform, std::span<const Transfer> transfers, const LinkLoads& loads) {
  Faults faults;
  Time end = loads.begin;
  for (const std::vector<LinkLoads::Load>& interval : loads.intervals) {
    end = end + loads.interval;
    for (const auto& [id, bytes] : interval) {
      const Platform::Link& link = platform.links()[id];
      const Seconds rounding = slack(100 * loads.interval, end);
      if (link.sharing == LinkSharing::fat_pipe || bytes / most_bandwidth(link) <= loads.interval + rounding) continue;
      faults.push_back(fmt::format("link {} carries more than its bandwidth before {}", quote(platform.link_name(id)),
                                   end.seconds()));
    }
  }
  RouteFinder routes(platform);
  std::vector<LinkId> route;
  for (const Transfer& transfer : transfers) {
    routes.find(transfer.from, transfer.to, route);
    Seconds latency = 0;
    Seconds sending = 0;
    for (const LinkId id : route) {
      latency += platform.links()[id].latency;
      sending = std::max(sending, transfer.bytes / platform.links()[id].bandwidth);
    }
    const bool is_steady = std::ranges::none_of(route, [&](LinkId id) { return platform.links()[id].varies(); });
    const Seconds least = is_steady ? latency + sending : 0;
    if (transfer.end - transfer.start < least - slack(least, transfer.end)) {
      faults.push_back(fmt::format("the transfer from {} at {} is faster than its route",
                                   quote(platform.node_name(transfer.from)), transfer.start.seconds()));
    }
  }
  return faults;
}

}  // namespace gridwright
