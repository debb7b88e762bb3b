#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/workflow/workflow_run.hpp>

namespace gridwright {
namespace {

/// So many of the fastest free sites are weighed for a task, and so many of those that have the most of its inputs.
constexpr std::size_t most_weighed = 8;

/// The longest path from each task to the end, at the mean speed and over a typical route.
std::vector<double> paths_ahead(const JobTable& jobs, const TaskFlow& flow, std::span<const GridSite> sites,
                                const IdleRoutes& routes) {
  double speed = 0;
  double cores = 0;
  for (const GridSite& site : sites) speed += (site.speed - speed) * site.cores / (cores += site.cores);
  const IdleRoute typical = routes(sites.front().endpoint, sites.back().endpoint);
  std::vector<double> paths(jobs.size());
  for (auto task = flow.topological.rbegin(); task != flow.topological.rend(); ++task) {
    for (const std::uint32_t id : flow.edges_out[*task]) {
      const Traffic& edge = flow.edges[id];
      paths[*task] = std::max(paths[*task], typical.time(edge.volume) + paths[edge.to]);
    }
    paths[*task] += jobs.work[*task] / speed;
  }
  return paths;
}

class ListScheduler final : public WorkflowRun {
 public:
  ListScheduler(Grid& grid, Network* network, const TaskFlow& flow, TaskPriority priority, const IdleRoutes& routes)
      : WorkflowRun(grid, network, flow), alarm_(grid.engine(), Phase::last, Callback::to<&ListScheduler::fill>(this)) {
    if (priority == TaskPriority::critical_path) paths_ = paths_ahead(grid.ledger().jobs(), flow, grid.sites(), routes);
    for (SiteId site = 0; site < grid.sites().size(); ++site) {
      free_cores_.push_back(grid.sites()[site].cores);
      free_sites_.insert(key_of(site));
    }
  }

 private:
  struct Input {
    double bytes;
    SiteId site;
  };

  [[nodiscard]] std::pair<double, SiteId> key_of(SiteId site) const { return {-grid_.sites()[site].speed, site}; }

  void ready(Row task) override {
    ready_.emplace(paths_.empty() ? grid_.engine().now().seconds() : -paths_[task], task);
    alarm_.set(grid_.engine().now());
  }

  void over(Row task) override {
    if (site_of(task) == no_site) return;
    if (free_cores_[site_of(task)]++ == 0) free_sites_.insert(key_of(site_of(task)));
    alarm_.set(grid_.engine().now());
  }

  void fill(std::uint64_t /*unused*/) {
    while (!ready_.empty() && !free_sites_.empty()) {
      const Row task = ready_.top().second;
      ready_.pop();
      const SiteId site = choose(task);
      if (--free_cores_[site] == 0) free_sites_.erase(key_of(site));
      assign(task, site);
      give_core(task);
    }
  }

  /// By site, the largest first.
  [[nodiscard]] std::vector<Input> inputs_of(Row task) const {
    std::map<SiteId, double> bytes;
    for (const std::uint32_t id : flow_.edges_in[task]) bytes[site_of(flow_.edges[id].from)] += flow_.edges[id].volume;
    std::vector<Input> inputs;
    inputs.reserve(bytes.size());
    for (const auto& [site, sum] : bytes) inputs.push_back({sum, site});
    std::ranges::stable_sort(inputs, std::greater(), &Input::bytes);
    return inputs;
  }

  [[nodiscard]] SiteId choose(Row task) {
    if (free_sites_.size() == 1) return free_sites_.begin()->second;
    const std::vector<Input> inputs = inputs_of(task);
    const std::span<const GridSite> sites = grid_.sites();
    SiteId best = no_site;
    std::pair<bool, Seconds> earliest;
    const auto weigh = [&](SiteId site) {
      // The inputs all end on the site's own link, so their times add up.
      std::pair end(grid_.information().report(site).cores == 0, grid_.ledger().jobs().work[task] / sites[site].speed);
      for (const auto& [bytes, from] : inputs) {
        if (best != no_site && end >= earliest) return;
        if (bytes > 0) end.second += bytes / courier_.probe(sites[from].endpoint, sites[site].endpoint);
      }
      if (best != no_site && end >= earliest) return;
      best = site;
      earliest = end;
    };
    std::size_t weighed = 0;
    for (const Input& input : inputs) {
      if (free_cores_[input.site] > 0 && weighed++ < most_weighed) weigh(input.site);
    }
    weighed = 0;
    for (auto next = free_sites_.begin(); next != free_sites_.end() && weighed++ < most_weighed; ++next) {
      weigh(next->second);
    }
    return best;
  }

  using Ranked = std::pair<double, Row>;

  std::vector<double> paths_;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> ready_;
  std::vector<std::int32_t> free_cores_;
  std::set<std::pair<double, SiteId>> free_sites_;  ///< The fastest first.
  Alarm alarm_;
};

}  // namespace

std::unique_ptr<WorkflowRun> make_list_scheduler(Grid& grid, Network* network, const TaskFlow& flow,
                                                 TaskPriority priority, const IdleRoutes& routes) {
  return std::make_unique<ListScheduler>(grid, network, flow, priority, routes);
}

}  // namespace gridwright
