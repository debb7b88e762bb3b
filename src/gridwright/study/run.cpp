#include <gridwright/study/run.hpp>

namespace gridwright {

Run::Run(const Simulation& simulation)
    : simulation_(simulation),
      ledger_(simulation.workload().jobs),
      gate_(engine_, ledger_, *simulation.workload().dependencies, Callback::to<&Run::arrive>(this)),
      arrivals_(ledger_.jobs().submit) {
  for (const SitePlan& plan : simulation.sites()) sites_.push_back(plan.build(engine_, ledger_));
  const JobTable& jobs = ledger_.jobs();
  for (Row job = 0; job < jobs.eligible.size(); ++job) arrivals_.set(job, jobs.ready(job));
  engine_.add_arrivals(arrivals_.values(), gate_.entrance());
}

Obstacle Run::obstacle(Row job) {
  if (!gate_.holds(job)) return site_of(job).obstacle(job);
  Obstacle found{"dependency", "jobs that it depends on had not ended"};
  for (const Dependencies::Link& link : simulation_.workload().dependencies->links()) {
    if (link.after == job && !ledger_.is_over(link.before)) found.jobs.push_back(link.before);
  }
  return found;
}

JobTable Run::finish() {
  engine_.run();
  for (Row job = 0; job < ledger_.jobs().size(); ++job) {
    if (!ledger_.is_over(job))
      ledger_.refused(job, engine_.now(), JobState::held, gate_.holds(job) ? "dependency_never_met" : "stuck");
  }
  return std::move(ledger_).close();
}

}  // namespace gridwright
