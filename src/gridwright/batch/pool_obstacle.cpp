#include <algorithm>

#include <fmt/core.h>

#include <gridwright/batch/pool_site.hpp>
#include <gridwright/batch/weighted_priority.hpp>

namespace gridwright {

Obstacle PoolSite::obstacle(Row job) {
  const std::vector<Waiting> queue = policy_->waiting(engine_.now());
  const auto self = std::ranges::find(queue, job, [](const Waiting& waiting) { return waiting.request.job; });
  if (self == queue.end()) return {};
  Obstacle found;
  found.ahead = self - queue.begin();
  describe_priority(rules_.priority, self->request.cores, self->request.estimate,
                    engine_.now() - ledger_.jobs().ready(job), found);
  if (own_.priority) {
    const double score = own_.score(ledger_.jobs())(self->request, ledger_.jobs().ready(job), engine_.now());
    add_priority_term(found, own_.priority->name, score, 1);
  }

  std::vector<Run> runs = running();
  std::int32_t idle = usable_cores_;
  for (const Run& run : runs) idle -= run.cores;
  if (self->request.cores > idle) {
    found.cause = "resources";
    found.detail = fmt::format("fewer than {} cores were free", self->request.cores);
    std::ranges::stable_sort(runs, std::greater(), &Run::cores);
    for (const Run& run : runs) found.jobs.push_back(run.job);
    return found;
  }

  if (own_.scheduler) {
    found.cause = "scheduler";
    found.detail = "cores were free, but the scheduler did not start it";
    return found;
  }

  const bool is_fcfs = rules_.policy == BatchPolicy::fcfs;
  found.cause = is_fcfs ? "queue_order" : "reservation";
  found.detail = is_fcfs ? "cores were free, but a job ahead of it did not fit"
                         : "cores were free, but it would have delayed a job that had a reservation";
  const std::size_t reserved = rules_.policy == BatchPolicy::conservative ? queue.size() : rules_.reservation_depth;
  for (std::size_t i = 0; i < std::min(reserved, queue.size()); ++i) {
    const bool is_in_the_way = !(queue[i].booked >= engine_.now() + self->request.estimate);
    if (i != found.ahead && is_in_the_way) found.jobs.push_back(queue[i].request.job);
  }
  return found;
}

}  // namespace gridwright
