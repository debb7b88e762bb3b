#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/grid.hpp>

namespace gridwright {
namespace {

/// Grows with every try, so that a job's retries outlast a long outage.
Seconds pause_before_resending(std::int32_t mishaps) { return std::min(minute * std::pow(1.1, mishaps - 1), day); }

}  // namespace

Grid::Grid(Engine& engine, Ledger& ledger, std::span<const GridSite> sites, const InformationRules& rules,
           Network* network)
    : engine_(engine),
      ledger_(ledger),
      sites_(sites),
      network_(network),
      information_(engine, sites, rules, network),
      states_(sites.size()),
      jobs_(ledger.jobs().size()) {
  for (SiteId id = 0; id < sites.size(); ++id) states_[id].cores = sites[id].cores;
  ledger.on_end([this](Row job) { job_ended(job); });
  ledger.on_requeue([this](Row job) { bill(job); });
}

Site& Grid::site(SiteId id) {
  if (!states_[id].site) states_[id].site = sites_[id].build(engine_, ledger_);
  return *states_[id].site;
}

double Grid::bid(SiteId id) const {
  const double idle = std::max(1 - states_[id].load / sites_[id].cores, 0.0);
  return sites_[id].price_at(engine_.now()) * (1 - sites_[id].discount * idle);
}

Grid::Job& Grid::record(Row job) {
  if (job >= jobs_.size()) jobs_.resize(ledger_.jobs().size());
  return jobs_[job];
}

void Grid::send(Row job, const JobOrder& order) {
  note_activity();
  set_off(job, order, order.home);
}

void Grid::set_off(Row job, const JobOrder& order, Endpoint from) {
  record(job).order = order;
  jobs_[job].paid = 0;
  ledger_.set_state(job, JobState::pending);
  ledger_.set_site(job, sites_[order.site].name);
  const Endpoint to = sites_[order.site].endpoint;
  if (network_ != nullptr && ledger_.jobs().input[job] > 0 && from != to) return stage(job, false, from, to);
  enter(job);
}

void Grid::stage(Row job, bool is_output, Endpoint from, Endpoint to) {
  const double bytes = is_output ? ledger_.jobs().output[job] : ledger_.jobs().input[job];
  jobs_[job].stage = is_output ? Stage::outbound : Stage::inbound;
  jobs_[job].position = staging_.size();
  staging_.push_back({{from, to, bytes, engine_.now()}, job, is_output});
  network_->send({from, to, bytes, Callback::to<&Grid::staged>(this), Callback::to<&Grid::staging_failed>(this),
                  jobs_[job].position});
}

bool Grid::is_awaited(std::uint32_t transfer) const {
  const Job& job = jobs_[staging_[transfer].job];
  return (job.stage == Stage::inbound || job.stage == Stage::outbound) && job.position == transfer;
}

void Grid::staged(std::uint64_t transfer) {
  staging_[transfer].end = engine_.now();
  if (!is_awaited(transfer)) return;
  const Row job = staging_[transfer].job;
  staging_[transfer].is_output ? hand_back(job, Sender::Fate::over) : enter(job);
}

void Grid::staging_failed(std::uint64_t transfer) {
  if (!is_awaited(transfer)) return;
  const Row job = staging_[transfer].job;
  const bool is_output = staging_[transfer].is_output;
  const JobOrder& order = jobs_[job].order;
  if (++jobs_[job].mishaps > sites_[order.site].failure.retries) {
    if (is_output) return hand_back(job, Sender::Fate::lost);
    return ledger_.refused(job, engine_.now(), JobState::held, "input_never_arrived");
  }
  if (!is_output && order.sender != nullptr) return hand_back(job, Sender::Fate::bounced);
  engine_.schedule(engine_.now() + pause_before_resending(jobs_[job].mishaps), Phase::normal,
                   Callback::to<&Grid::stage_again>(this), transfer);
}

void Grid::stage_again(std::uint64_t transfer) {
  const Staging failed = staging_[transfer];
  if (is_awaited(transfer)) stage(failed.job, failed.is_output, failed.from, failed.to);
}

void Grid::enter(Row job) {
  Job& entering = jobs_[job];
  const SiteId id = entering.order.site;
  SiteState& state = states_[id];
  entering.stage = Stage::parked;
  if (entering.is_paused) return;
  if (state.cores == 0) {
    if (entering.order.sender != nullptr) return hand_back(job, Sender::Fate::bounced);
    entering.stage = Stage::stranded;
    return state.stranded.push_back(job);
  }
  entering.stage = Stage::at_site;
  entering.position = state.jobs.size();
  state.jobs.push_back(job);
  information_.record(id, state.load += ledger_.jobs().cores_asked(job), state.cores);
  site(id).submit(job);
}

void Grid::leave(Row job) {
  const SiteId id = jobs_[job].order.site;
  SiteState& state = states_[id];
  jobs_[job].stage = Stage::parked;
  jobs_[state.jobs.back()].position = jobs_[job].position;
  state.jobs[jobs_[job].position] = state.jobs.back();
  state.jobs.pop_back();
  information_.record(id, state.load -= ledger_.jobs().cores_asked(job), state.cores);
}

void Grid::hand_back(Row job, Sender::Fate fate) {
  Job& back = jobs_[job];
  if (std::exchange(back.stage, Stage::unsent) == Stage::outbound) --returning_;
  if (back.order.sender != nullptr) back.order.sender->came_back(back.order.tag, fate, back.paid);
}

void Grid::job_ended(Row job) {
  ++ended_;
  note_activity();
  if (record(job).stage == Stage::unsent) return;
  if (jobs_[job].stage == Stage::at_site) leave(job);
  if (is_known(ledger_.start(job))) bill(job);
  const Endpoint from = sites_[jobs_[job].order.site].endpoint;
  const Endpoint home = jobs_[job].order.home;
  const bool has_output = ledger_.state(job) == JobState::completed && ledger_.jobs().output[job] > 0;
  if (network_ == nullptr || !has_output || from == home) return hand_back(job, Sender::Fate::over);
  ++returning_;
  stage(job, true, from, home);
}

Seconds Grid::used(Row job) const {
  if (is_known(ledger_.used(job))) return ledger_.used(job);
  const GridSite& place = sites_[jobs_[job].order.site];
  const Time start = ledger_.start(job);
  const Seconds held = engine_.now() - start;
  const Seconds progress = place.pace ? place.pace->progress(start, engine_.now()) : held;
  return held > 0 ? progress * (1 - ledger_.suspended(job) / held) : 0;
}

void Grid::bill(Row job) {
  Job& billed = record(job);
  if (billed.order.site == no_site || sites_[billed.order.site].is_free()) return;
  const double owed = billed.order.price * ledger_.jobs().cores_asked(job) * used(job);
  const double cost = std::clamp(billed.order.most_cost - billed.paid, 0.0, std::max(owed, 0.0));
  billed.paid += cost;
  ledger_.add_cost(job, cost);
}

void Grid::interrupt(Row job, std::string_view reason) {
  const double left = site(jobs_[job].order.site).withdraw(job);
  leave(job);
  ledger_.set_share_left(job, left);
  if (is_known(ledger_.start(job))) ledger_.requeued(job, engine_.now(), reason);
}

void Grid::cancel(Row job) {
  if (record(job).stage == Stage::at_site) return site(jobs_[job].order.site).cancel(job);
  if (!ledger_.is_over(job)) ledger_.ended(job, engine_.now(), JobState::cancelled);
}

void Grid::pause(Row job) {
  record(job).is_paused = true;
  if (jobs_[job].stage == Stage::at_site) interrupt(job, "paused");
}

void Grid::resume(Row job) {
  record(job).is_paused = false;
  note_activity();
  if (jobs_[job].stage == Stage::parked) enter(job);
}

void Grid::move(Row job, SiteId to) {
  set_pin(job, to);
  JobOrder order = jobs_[job].order;
  if (ledger_.is_over(job) || jobs_[job].stage == Stage::unsent || order.site == to) return;
  const Endpoint from = jobs_[job].stage == Stage::inbound ? order.home : sites_[order.site].endpoint;
  if (jobs_[job].stage == Stage::at_site) interrupt(job, "moved");
  if (order.sender != nullptr) return hand_back(job, Sender::Fate::recalled);
  order.site = to;
  order.price = sites_[to].price_at(engine_.now());
  set_off(job, order, from);
}

Obstacle Grid::obstacle(Row job) {
  const Job& waiting = record(job);
  if (waiting.stage == Stage::unsent) return {"broker", "its broker had not sent it to a site"};
  const std::string& name = sites_[waiting.order.site].name;
  if (waiting.stage == Stage::inbound) return {"transfer", "its input was on its way to " + name};
  if (waiting.is_paused) return {"paused", "it was paused"};
  if (states_[waiting.order.site].cores == 0) return {"site_down", name + " was down"};
  return site(waiting.order.site).obstacle(job);
}

}  // namespace gridwright
