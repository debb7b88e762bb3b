#include <gridwright/core/text.hpp>
#include <gridwright/study/grid/grid_run.hpp>
#include <gridwright/study/run.hpp>

namespace gridwright {

Run::Run(const Simulation& simulation)
    : simulation_(simulation),
      ledger_(simulation.workload().jobs),
      grid_(simulation.grid() != nullptr ? std::make_unique<GridRun>(engine_, ledger_, *simulation.grid()) : nullptr),
      gate_(engine_, ledger_, *simulation.workload().dependencies,
            grid_ ? Callback::to<&GridRun::arrive>(grid_.get()) : Callback::to<&Run::arrive>(this)) {
  if (grid_) return;
  for (const SitePlan& plan : simulation.sites()) sites_.push_back(plan.build(engine_, ledger_));
}

Run::~Run() = default;

Site& Run::site(std::size_t position) { return grid_ ? grid_->grid().site(position) : *sites_[position]; }

Site& Run::site_of(Row job) {
  if (!grid_) return site(simulation_.site_of(simulation_.workload().jobs, job));
  const SiteId id = grid_->grid().site_of(job);
  return site(id == no_site ? 0 : id);
}

Obstacle Run::obstacle(Row job) {
  if (!gate_.holds(job)) return grid_ ? grid_->obstacle(job) : site_of(job).obstacle(job);
  return {"dependency", "jobs that it depends on had not ended", gate_.awaited_by(job, Obstacle::most_jobs_told)};
}

JobTable Run::finish() {
  engine_.run();
  std::vector<Row> left;
  for (Row job = 0; job < ledger_.jobs().size(); ++job) {
    if (!ledger_.is_over(job)) left.push_back(job);
  }
  constexpr std::size_t most_explained = 5;
  for (const Row job : std::span(left).first(std::min(left.size(), most_explained))) {
    const std::string cause =
        ledger_.state(job) == JobState::running ? "its cores had come to a standstill" : obstacle(job).detail;
    stuck_.push_back(fmt::format("job {}: {}", quote(ledger_.jobs().id[job]), cause));
  }
  gate_.give_up();
  for (const Row job : left) {
    if (!ledger_.is_over(job)) ledger_.refused(job, engine_.now(), JobState::held, "stuck");
  }
  return std::move(ledger_).close();
}

}  // namespace gridwright
