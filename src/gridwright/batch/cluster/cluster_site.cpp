#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/cluster_site.hpp>
#include <gridwright/model/cluster/staging.hpp>

namespace gridwright {

using Status = ClusterJob::Status;

ClusterSite::ClusterSite(Engine& engine, Ledger& ledger, std::shared_ptr<const Cluster> cluster,
                         const SchedulerRules& rules, const PolicyFactory& make_policy,
                         std::shared_ptr<const Pace> pace)
    : Site(engine, ledger),
      cluster_(std::move(cluster)),
      state_(*cluster_, engine),
      intake_(*cluster_, ledger.jobs(), state_.search, state_.throttles, state_.closures),
      times_(ledger, rules, std::move(pace)),
      record_(*cluster_),
      alarm_(engine, Phase::last, Callback::to<&ClusterSite::wake>(this)),
      reservation_alarm_(engine, Phase::normal, Callback::to<&ClusterSite::reservations_change>(this)),
      policy_(make_policy(state_, *this)),
      nodes_in_capacity_(cluster_->nodes.size()) {
  const Callback changes = Callback::to<&ClusterSite::outage_changes>(this);
  for (std::size_t i = 0; i < cluster_->outages.size(); ++i) {
    const Outage& outage = cluster_->outages[i];
    if (outage.span.start <= engine.now()) {
      outage.nodes.for_each([this](NodeId node) { state_.availability.take_out(node); });
    } else {
      // After the completions of that instant, which were scheduled later.
      engine.schedule(outage.span.start, Phase::last, changes, 2 * i);
    }
    if (outage.span.end < Time::never())
      engine.schedule(std::max(outage.span.end, engine.now()), Phase::last, changes, 2 * i + 1);
  }
}

void ClusterSite::submit(Row row) {
  const JobId id = state_.jobs.acquire();
  ClusterJob& job = state_.jobs[id];
  state_.closures.advance(engine_.now());
  intake_.describe(row, job);
  estimate(job);
  const bool keeps_its_place =
      ledger_.jobs().start[row] < cluster_->opening && intake_.place_as_logged(job, engine_.now());
  if (const std::string_view reason = keeps_its_place ? "" : intake_.refusal(job, engine_.now()); !reason.empty()) {
    state_.jobs.remove(id);
    return ledger_.refused(row, engine_.now(), JobState::rejected, reason);
  }
  job.arrival = arrivals_++;
  // A job that the log has waiting at the opening keeps its age.
  job.queued = engine_.now() == cluster_->opening ? ledger_.jobs().submit[row] : engine_.now();
  state_.throttles.count(job, Stage::submitted);
  stretches_.resize(state_.jobs.all().size());
  ledger_.handle(row) = id;
  ledger_.set_state(row, JobState::pending);
  enqueue(id);
  if (!keeps_its_place) return;
  policy_->withdrawn(id);
  start(id);
  policy_->disturbed();
}

std::string_view ClusterSite::refusal(Row row) {
  ClusterJob job;
  state_.closures.advance(engine_.now());
  intake_.describe(row, job);
  estimate(job);
  const std::string_view reason = intake_.refusal(job, engine_.now());
  return reason == "too_many_submitted" ? "" : reason;
}

void ClusterSite::estimate(ClusterJob& job) {
  double speed = forever;
  job.staging = 0;
  for (const GroupDemand& group : job.demand.groups) {
    speed = std::min(speed, group.eligible->least_speed);
    if (const Node* narrowest = group.eligible->narrowest)
      job.staging = std::max(job.staging, staging_time(job.demand.input, *narrowest, false));
  }
  job.estimate = job.staging + times_.estimate(job.row, times_.needed(job.row, speed), job.limit);
}

void ClusterSite::enqueue(JobId id) {
  state_.jobs[id].status = Status::waiting;
  state_.jobs[id].held_nodes = 0;
  policy_->queued(id);
  note_activity();
}

double ClusterSite::withdraw(Row row) {
  const JobId id = ledger_.handle(row);
  double share_left = ledger_.share_left(row);
  if (state_.jobs[id].status == Status::waiting) {
    policy_->withdrawn(id);
  } else {
    if (state_.jobs[id].status == Status::running) share_left = halt(id);
    leave_nodes(id);
  }
  forget(id);
  return share_left;
}

void ClusterSite::start(JobId id) {
  ClusterJob& job = state_.jobs[id];
  job.start = engine_.now();
  job.count_what_is_held();
  state_.throttles.count(job, Stage::running);

  Stretch& stretch = stretches_[id];
  stretch.speed = forever;
  Seconds staging = 0;
  for (const Share& share : job.placement) {
    if (share.tasks == 0) continue;
    const Node& node = cluster_->nodes[share.node];
    stretch.speed = std::min(stretch.speed, node.speed);
    staging = std::max(staging, staging_time(job.demand.input, node,
                                             job.demand.data != nullptr && job.demand.data->contains(share.node)));
  }
  stretch.limit = job.limit;
  stretch.booked = job.staging > 0 ? std::max(job.estimate - job.staging, 1e-3) : job.estimate;
  stretch.share_at_first_start = ledger_.share_left(job.row);

  ledger_.started(job.row, job.start);
  if (job.held_cores != ledger_.jobs().cores[job.row]) ledger_.set_allocated_cores(job.row, job.held_cores);
  if (!cluster_->counts_cores_only) ledger_.set_hosts(job.row, record_.host_list(job));
  record_.started(state_.search.note_start(job.placement), staging);
  run(id, staging);
}

void ClusterSite::run(JobId id, Seconds staging) {
  ClusterJob& job = state_.jobs[id];
  Stretch& stretch = stretches_[id];
  stretch.start = engine_.now();
  stretch.computes_from = stretch.start + staging;
  stretch.course = times_.course(stretch.computes_from, times_.needed(job.row, stretch.speed), stretch.limit);
  stretch.finish_event =
      engine_.schedule(stretch.course.end, Phase::normal, Callback::to<&ClusterSite::finished>(this), id);
  job.status = Status::running;
  // Adding up in another order must not carry a booking past the time that was found free for it.
  const Time until =
      std::min(stretch.computes_from + stretch.booked, stretch.start + std::max(job.estimate, stretch.booked));
  job.hold = state_.availability.occupy(id, job, until);
  watch_booking(id);
  policy_->running(id);
}

void ClusterSite::watch_booking(JobId id) {
  Stretch& stretch = stretches_[id];
  if (const Time until = state_.availability[state_.jobs[id].hold].span.end; until < stretch.course.end) {
    stretch.overdue_event = engine_.schedule(until, Phase::first, Callback::to<&ClusterSite::overdue>(this), id);
  }
}

void ClusterSite::overdue(std::uint64_t id) {
  Stretch& stretch = stretches_[id];
  stretch.booked = times_.extended(stretch.booked, stretch.limit, stretch.computes_from, engine_.now());
  state_.availability.extend(state_.jobs[id].hold, stretch.computes_from + stretch.booked);
  watch_booking(id);
  policy_->disturbed();
}

void ClusterSite::finished(std::uint64_t id) {
  const Row row = state_.jobs[id].row;
  const Stretch& stretch = stretches_[id];
  const JobState outcome = stretch.course.is_cut ? JobState::timeout : JobState::completed;
  times_.learn(row, engine_.now() - stretch.computes_from);
  halt(id);
  leave_nodes(id);
  forget(id);
  ledger_.ended(row, engine_.now(), outcome);
}

/// Stops a running job and frees its nodes. Returns the share of it that is left.
double ClusterSite::halt(JobId id) {
  ClusterJob& job = state_.jobs[id];
  const Stretch& stretch = stretches_[id];
  const Time now = engine_.now();
  engine_.cancel(stretch.finish_event);
  engine_.cancel(stretch.overdue_event);
  state_.availability.release(job.hold);
  record_.ran(job, {stretch.start, now});
  policy_->stopped(id);
  note_activity();
  return times_.share_left(job.row, stretch.speed, std::min(stretch.computes_from, now), now);
}

/// Ends the run of a job that has been halted.
void ClusterSite::leave_nodes(JobId id) {
  const ClusterJob& job = state_.jobs[id];
  state_.throttles.count(job, Stage::running, -1);
  if (job.status != Status::suspended) return;
  std::erase(suspended_, id);
  ledger_.add_suspended(job.row, engine_.now() - stretches_[id].suspended_at);
}

void ClusterSite::forget(JobId id) {
  state_.throttles.count(state_.jobs[id], Stage::submitted, -1);
  state_.jobs[id].status = Status::gone;
  state_.jobs.remove(id);
}

void ClusterSite::requeue(JobId id, double share_left, std::string_view reason) {
  ClusterJob& job = state_.jobs[id];
  leave_nodes(id);
  if (share_left != ledger_.share_left(job.row)) ledger_.set_share_left(job.row, share_left);
  ledger_.requeued(job.row, engine_.now(), reason);
  state_.throttles.count(job, Stage::submitted, -1);
  estimate(job);
  state_.throttles.count(job, Stage::submitted);
  enqueue(id);
}

void ClusterSite::preempt(JobId victim, Preemption how) {
  ClusterJob& job = state_.jobs[victim];
  Stretch& stretch = stretches_[victim];
  const double share_left = halt(victim);
  record_.preempted();
  if (how == Preemption::requeue || how == Preemption::checkpoint) {
    return requeue(victim, how == Preemption::checkpoint ? share_left : stretch.share_at_first_start, "preempted");
  }
  if (how == Preemption::cancel) {
    leave_nodes(victim);
    forget(victim);
    endings_.push_back({job.row, JobState::preempted});
    return;
  }
  const Seconds computed = engine_.now() - stretch.computes_from;  // Below 0 while it is staging.
  stretch.limit -= std::max(computed, 0.0);
  stretch.booked = std::max(stretch.booked - std::max(computed, 0.0), 1e-3);
  stretch.suspended_at = engine_.now();
  job.status = Status::suspended;
  suspended_.push_back(victim);
  ledger_.set_share_left(job.row, share_left);
  ledger_.set_state(job.row, JobState::suspended);
}

void ClusterSite::resume_suspended() {
  std::erase_if(suspended_, [this](JobId id) {
    const ClusterJob& job = state_.jobs[id];
    const Stretch& stretch = stretches_[id];
    const Seconds staging = std::max(stretch.computes_from - stretch.suspended_at, 0.0);
    if (!state_.search.is_free(job, job.placement, engine_.now(), staging + stretch.booked)) return false;
    ledger_.add_suspended(job.row, engine_.now() - stretch.suspended_at);
    ledger_.set_state(job.row, JobState::running);
    run(id, staging);
    return true;
  });
}

void ClusterSite::hold(JobId id, std::string_view reason) {
  forget(id);
  endings_.push_back({state_.jobs[id].row, JobState::held, std::string(reason)});
}

void ClusterSite::wake(std::uint64_t /*unused*/) {
  state_.closures.advance(engine_.now());
  policy_->wake();
  if (endings_.empty()) return;
  for (const Ending& ending : std::exchange(endings_, {})) {
    ending.state == JobState::held ? ledger_.refused(ending.row, engine_.now(), ending.state, ending.reason)
                                   : ledger_.ended(ending.row, engine_.now(), ending.state);
  }
}

void ClusterSite::outage_changes(std::uint64_t change) {
  const Outage& outage = cluster_->outages[change / 2];
  const bool begins = change % 2 == 0;
  outage.nodes.for_each(
      [&](NodeId node) { begins ? state_.availability.take_out(node) : state_.availability.put_back(node); });
  for (JobId id = 0; begins && !outage.drains && id < state_.jobs.all().size(); ++id) {
    const ClusterJob& job = state_.jobs[id];
    if (job.status < Status::running || !job.is_on(outage.nodes)) continue;
    if (job.status == Status::running) halt(id);
    requeue(id, stretches_[id].share_at_first_start, "node_failure");
  }
  policy_->disturbed();
  note_activity();
}

void ClusterSite::capacity_changed(std::int32_t cores) {
  std::size_t nodes = 0;
  for (; nodes < cluster_->nodes.size() && cluster_->nodes[nodes].size.cores <= cores; ++nodes)
    cores -= cluster_->nodes[nodes].size.cores;
  while (nodes_in_capacity_ > nodes) state_.availability.take_out(--nodes_in_capacity_);
  while (nodes_in_capacity_ < nodes) state_.availability.put_back(nodes_in_capacity_++);
  policy_->disturbed();
  note_activity();
}

std::vector<Row> ClusterSite::jobs_beyond_capacity() const {
  NodeSet beyond(cluster_->nodes.size());
  for (std::size_t node = nodes_in_capacity_; node < cluster_->nodes.size(); ++node) beyond.insert(node);
  std::vector<Row> rows;
  for (const ClusterJob& job : state_.jobs.all()) {
    if (job.status >= Status::running && job.is_on(beyond)) rows.push_back(job.row);
  }
  std::ranges::sort(rows);
  return rows;
}

void ClusterSite::note_activity() {
  last_activity_ = engine_.now();
  if (!state_.closures.empty() && reservation_alarm_.time() == Time::never())
    reservation_alarm_.set(state_.closures.next_opening(engine_.now()));
}

void ClusterSite::reservations_change(std::uint64_t /*unused*/) {
  const std::size_t running = state_.availability.run_ends().size();
  if (state_.jobs.size() == running) return;
  policy_->nodes_opened();
  // Once an empty cluster has been through a whole week of standing reservations, more of them will start nothing.
  if (running > 0 || engine_.now() < std::max(last_activity_, state_.closures.steady_from()) + week + day) {
    reservation_alarm_.set(state_.closures.next_opening(engine_.now()));
  }
}

Obstacle ClusterSite::obstacle(Row row) {
  const JobId id = ledger_.handle(row);
  if (state_.jobs[id].status == Status::suspended) return {"preemption", "it was suspended, and its nodes were in use"};
  return policy_->obstacle(id);
}

Datum ClusterSite::figures() const { return record_.figures().merge(policy_->figures()); }

}  // namespace gridwright
