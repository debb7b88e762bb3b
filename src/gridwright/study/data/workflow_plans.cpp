#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>
#include <gridwright/place/place.hpp>
#include <gridwright/study/data/workflow_plans.hpp>

namespace gridwright {
namespace {

/// Of tasks that start together, those that take no time come first, each after its parents.
WorkflowPlan plan_of(const Placement& placement, std::span<const SiteId> sites, const JobTable& tasks,
                     const TaskFlow& flow) {
  WorkflowPlan plan{.makespan = placement.objective};
  for (const SiteId site : sites) plan.processors.push_back({site});
  std::vector<bool> takes_time(tasks.size());
  for (const std::int32_t task : flow.topological) {
    takes_time[task] = tasks.work[task] > 0 || std::ranges::any_of(flow.edges_in[task], [&](std::uint32_t edge) {
                         const std::int32_t parent = flow.edges[edge].from;
                         return takes_time[parent] && placement.start[parent] == placement.start[task];
                       });
  }
  std::vector<std::int32_t> order = flow.topological;
  std::ranges::stable_sort(
      order, {}, [&](std::int32_t task) { return std::pair<double, bool>(placement.start[task], takes_time[task]); });
  for (const std::int32_t task : order) plan.processors[placement.assignment[task]].tasks.push_back(task);
  return plan;
}

Roster roster_of(const JobTable& tasks) {
  Roster roster{tasks.size()};
  for (Row task = 0; task < tasks.size(); ++task) roster.names.emplace_back(tasks.id[task]);
  return roster;
}

std::vector<SiteId> sites_of(std::span<const std::string> processors, std::span<const GridSite> sites,
                             const Place& place) {
  Names names;
  std::vector<std::int64_t> cores_so_far;
  for (const GridSite& site : sites) {
    names.intern(site.name);
    cores_so_far.push_back(site.cores + (cores_so_far.empty() ? 0 : cores_so_far.back()));
  }
  std::vector<SiteId> found;
  for (const std::string& processor : processors) {
    if (const std::int64_t core = parse_integer(processor).value_or(-1); core >= 0) {
      found.push_back(std::ranges::upper_bound(cores_so_far, core) - cores_so_far.begin());
      if (found.back() < sites.size()) continue;
      throw InputError(place, "the plan uses processor {}, but the sites have only {}, numbered from 0", core,
                       format_count(cores_so_far.back(), "core"));
    }
    // One of several cores is SITE:CORE.
    const NameId name =
        names.find(processor).value_or(names.find(processor.substr(0, processor.rfind(':'))).value_or(0));
    if (name == 0)
      throw InputError(place, "no site is named {}; {}", quote(processor), suggest(processor, names.all()));
    found.push_back(name - 1);
  }
  return found;
}

}  // namespace

WorkflowPlan read_workflow_plan(const Scope& workflow, const JobTable& tasks, const TaskFlow& flow,
                                const GridSetup& setup) {
  Input input(workflow.text("plan"));
  const Place place{input.name()};
  const auto [placement, processors] = read_plan(input, roster_of(tasks));
  for (const Traffic& edge : flow.edges) {
    if (placement.start[edge.to] >= placement.start[edge.from]) continue;
    throw InputError(place, "the task {} starts before its parent {}; is this the plan of another workflow?",
                     quote(tasks.id[edge.to]), quote(tasks.id[edge.from]));
  }
  return plan_of(placement, sites_of(processors, setup.sites, place), tasks, flow);
}

WorkflowPlan make_workflow_plan(const Scope& workflow, const JobTable& tasks, const TaskFlow& flow,
                                const GridSetup& setup, const IdleRoutes& routes) {
  std::vector<SiteId> sites;
  try {
    for (SiteId site = 0; site < setup.sites.size(); ++site) {
      const std::size_t cores = std::min<std::size_t>(setup.sites[site].cores, tasks.size());
      check_placement_size(tasks.size(), sites.size() + cores, true, {});
      sites.insert(sites.end(), cores, site);
    }
  } catch (const InputError& fault) {
    throw workflow.error("scheduler",
                         fmt::format("this is too large to plan, so use 'critical-path': {}", fault.what()));
  }
  const std::size_t count = sites.size();
  Workflow problem{{tasks.size()},
                   {{count}, {}, Matrix(count, count), Matrix(count, count)},
                   Matrix(tasks.size(), count),
                   flow.edges};
  for (std::size_t from = 0; from < count; ++from) {
    const GridSite& site = setup.sites[sites[from]];
    problem.processors.speed.push_back(site.speed);
    for (Row task = 0; task < tasks.size(); ++task) problem.execution[task][from] = tasks.work[task] / site.speed;
    for (std::size_t to = 0; to < count; ++to) {
      const IdleRoute route = routes(site.endpoint, setup.sites[sites[to]].endpoint);
      problem.processors.bandwidth[from][to] = route.bandwidth;
      problem.processors.latency[from][to] = route.latency;
    }
  }
  const std::vector<std::string_view> methods = method_names();
  const auto method = static_cast<Method>(std::ranges::find(methods, workflow.text("scheduler")) - methods.begin());
  PlaceSettings settings;
  settings.search.seed = setup.seed;
  // A limit on evaluations also keeps the clock from stopping a list scheduler.
  settings.search.evaluations = method == Method::ga ? workflow.integer("evaluations") : 1;
  SerialExecutor executor;
  return plan_of(place(std::move(problem), method, settings, executor).placement, sites, tasks, flow);
}

}  // namespace gridwright
