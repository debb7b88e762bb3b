#include <algorithm>

#include <fmt/core.h>

#include <gridwright/batch/pool_site.hpp>
#include <gridwright/batch/weighted_priority.hpp>

namespace gridwright {

std::optional<QueuePlace> PoolPolicy::place_of(Time now, Row job, Ticket /*ticket*/, std::size_t /*front*/) {
  std::vector<Waiting> queue = waiting(now);
  const auto self = std::ranges::find(queue, job, [](const Waiting& other) { return other.request.job; });
  if (self == queue.end()) return {};
  return QueuePlace{self->request, static_cast<std::size_t>(self - queue.begin()), std::move(queue)};
}

Obstacle PoolSite::obstacle(Row job) {
  const std::size_t reserved = rules_.policy == BatchPolicy::conservative ? SIZE_MAX : rules_.reservation_depth;
  const std::optional<QueuePlace> self = policy_->place_of(engine_.now(), job, ledger_.handle(job), reserved);
  if (!self) return {};
  const std::vector<Waiting>& queue = self->front;
  Obstacle found;
  found.ahead = self->ahead;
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
  for (std::size_t i = 0; i < std::min(reserved, queue.size()); ++i) {
    const bool is_in_the_way = !(queue[i].booked >= engine_.now() + self->request.estimate);
    if (i != found.ahead && is_in_the_way) found.jobs.push_back(queue[i].request.job);
  }
  return found;
}

}  // namespace gridwright
