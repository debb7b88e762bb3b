// The part of Grid that follows the sites' availability.
#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/grid.hpp>

namespace gridwright {

void Grid::begin_failures(Time time, std::uint64_t seed) {
  for (SiteId id = 0; id < sites_.size(); ++id) {
    const GridSite& place = sites_[id];
    if (!place.failure.can_fail()) continue;
    states_[id].availability =
        std::make_unique<SiteAvailability>(place.failure, place.cores, Random(seed, "failures of " + place.name));
    engine_.schedule(time, Phase::first, Callback::to<&Grid::availability_changed>(this), id);
  }
}

void Grid::availability_changed(std::uint64_t id) {
  // Failures that go on for ever must not keep alive a run that cannot progress.
  const std::size_t patience = 1'000'000 + 1000 * sites_.size();
  if (is_done() || ++quiet_changes_ > patience) return dormant_.push_back(id);
  SiteState& state = states_[id];
  const TraceStep step = state.availability->at(engine_.now());
  // Last in its instant, so that a job which ends just then is done.
  if (step.until != Time::never()) {
    engine_.schedule(step.until, Phase::last, Callback::to<&Grid::availability_changed>(this), id);
  }
  const std::int32_t before = std::exchange(state.cores, static_cast<std::int32_t>(step.value));
  if (state.cores == before) return;
  information_.record(id, state.load, state.cores);
  site(id).capacity_changed(state.cores);
  if (state.cores > before) {
    for (const Row job : std::exchange(state.stranded, {})) {
      if (jobs_[job].stage == Stage::stranded && jobs_[job].order.site == id) enter(job);
    }
    return;
  }
  ++failures_;
  for (const Row job : site(id).jobs_beyond_capacity()) lose(job);
  if (state.cores > 0) return;
  for (const Row job : std::vector(state.jobs)) {
    if (jobs_[job].order.sender == nullptr) continue;
    interrupt(job, "site_failed");
    hand_back(job, Sender::Fate::bounced);
  }
}

void Grid::lose(Row job) {
  note_activity();
  const SiteId id = jobs_[job].order.site;
  const FailureRules& rules = sites_[id].failure;
  const double before = ledger_.share_left(job);
  const double done = before - site(id).withdraw(job);
  leave(job);
  if (++jobs_[job].mishaps > rules.retries) return ledger_.ended(job, engine_.now(), JobState::node_failure);
  if (const Seconds ran = used(job); rules.checkpoint > 0 && ran > 0) {
    const Seconds saved = std::floor(ran / rules.checkpoint + 1e-9) * rules.checkpoint;
    ledger_.set_share_left(job, before - done * std::min(saved / ran, 1.0));
  }
  ledger_.requeued(job, engine_.now(), "site_failed");
  if (jobs_[job].order.sender == nullptr) return enter(job);
  hand_back(job, states_[id].cores == 0 ? Sender::Fate::bounced : Sender::Fate::recalled);
}

void Grid::note_activity() {
  quiet_changes_ = 0;
  if (dormant_.empty() || is_done()) return;
  for (const SiteId id : std::exchange(dormant_, {})) {
    engine_.schedule(engine_.now(), Phase::last, Callback::to<&Grid::availability_changed>(this), id);
  }
}

}  // namespace gridwright
