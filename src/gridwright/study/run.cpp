#include <gridwright/study/run.hpp>

namespace gridwright {

Run::Run(const Simulation& simulation)
    : simulation_(simulation), ledger_(simulation.workload().jobs), arrivals_(ledger_.jobs().submit) {
  for (const SitePlan& plan : simulation.sites()) sites_.push_back(plan.build(engine_, ledger_));
  const JobTable& jobs = ledger_.jobs();
  for (Row job = 0; job < jobs.eligible.size(); ++job) arrivals_.set(job, jobs.ready(job));
  engine_.add_arrivals(arrivals_.values(), Callback::to<&Run::arrive>(this));
}

JobTable Run::finish() && {
  engine_.run();
  return std::move(ledger_).close();
}

}  // namespace gridwright
