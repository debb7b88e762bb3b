#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/grid/broker.hpp>
#include <gridwright/grid/placing.hpp>

namespace gridwright {
namespace {

/// Planning takes time in proportion to the jobs and sites, so it waits for news of this share of them.
constexpr double news_for_a_plan = 1.0 / 12;

/// How long a broker without a deadline waits for a site that will do.
constexpr Seconds patience = 10 * 365 * day;

/// Sums of costs and of times differ by this share with their order.
constexpr double rounding = 1e-12;

bool differs_much(double a, double b) { return a > 1.25 * b || b > 1.25 * a; }

}  // namespace

Broker::Broker(Grid& grid, const Experiment& experiment, std::uint64_t seed)
    : grid_(grid),
      engine_(grid.engine()),
      ledger_(grid.ledger()),
      experiment_(experiment),
      market_(grid, experiment),
      plan_(
          ledger_.jobs(), experiment.sites.size(), [this](std::uint32_t site) { return market_.offer(site); },
          Random(seed, "broker of " + experiment.user), market_.admission()),
      strategy_(experiment.strategy.make()),
      alarm_(engine_, Phase::last, Callback::to<&Broker::wake>(this)),
      queues_(experiment.sites.size()) {
  outcome_.end = experiment.start;
  alarm_.set(experiment.start);
}

JobNeed Broker::need_of(Row job) const {
  const JobTable& jobs = ledger_.jobs();
  const double share = ledger_.share_left(job);
  const bool is_timed = is_known(jobs.runtime[job]);
  return {job,
          jobs.cores_asked(job),
          is_timed ? 0 : share * jobs.work[job],
          is_timed ? share * jobs.runtime[job] : 0,
          known_or(jobs.input[job], 0) + known_or(jobs.output[job], 0),
          grid_.pin(job),
          needs_equipment(jobs, job)};
}

double Broker::uncommitted() const { return outcome_.limits.budget * (1 + rounding) - outcome_.spent - committed_; }

void Broker::submit(Row job) {
  ++submitted_;
  fresh_.push_back(need_of(job));
  wake_soon();
}

void Broker::came_back(std::uint32_t tag, Fate fate, double paid) {
  const Flight flight = flights_[tag];
  const Time now = engine_.now();
  flights_[tag].sent = unknown<Time>;
  flights_.remove(tag);
  committed_ = flights_.size() == 0 ? 0 : committed_ - flight.most_cost;
  outcome_.spent = std::min(outcome_.spent + paid, outcome_.limits.budget);
  outcome_.end = now;
  if (fate == Fate::over && ledger_.state(flight.need.job) == JobState::completed) {
    ++outcome_.completed;
    outcome_.on_time += now <= deadline_ ? 1 : 0;
    const Seconds length = flight.need.length(grid_.sites()[experiment_.sites[flight.site]].speed);
    if (length > 0) market_.observe(flight.site, (now - flight.sent - flight.transfer_time) / length);
  }
  market_.came_back(flight.site, flight.need.cores);
  if (fate == Fate::bounced) market_.shun(flight.site);
  if (fate == Fate::bounced || fate == Fate::recalled) fresh_.push_back(need_of(flight.need.job));
  must_plan_ |=
      fate == Fate::bounced || (flights_.size() == 0 && queued_ == 0 && submitted_ == experiment_.jobs.size());
  to_serve_.push_back(flight.site);
  note_change(flight.site);
  wake_soon();
}

void Broker::wake_soon() {
  ++news_;
  last_news_ = std::max(engine_.now(), experiment_.start);
  if (waiting() > 0) alarm_.set(last_news_);
}

void Broker::wake(std::uint64_t /*unused*/) {
  const Time now = engine_.now();
  if (!is_known(deadline_)) set_limits();
  if (now >= deadline_) return give_up_all("past_deadline");
  if (deadline_ == Time::never() && now > last_news_ + patience) return give_up_all("no_site_found");
  if (is_plan_stale()) {
    plan_all();
  } else if (!fresh_.empty()) {
    if (!plans_ahead()) forget_plan();
    plan(std::exchange(fresh_, {}));
  }
  dispatch();
  review_ = review_ <= now ? next_review() : std::min(review_, next_review());
  // What came back meanwhile has set the alarm for this instant.
  if (alarm_.time() != now) alarm_.set(waiting() == 0 ? Time::never() : must_plan_ ? now : review_);
}

void Broker::set_limits() {
  outcome_.limits = {experiment_.deadline.value, experiment_.budget.value};
  if (experiment_.deadline.is_factor || experiment_.budget.is_factor) {
    std::vector<JobNeed> needs(experiment_.jobs.size());
    std::ranges::transform(experiment_.jobs, needs.begin(), [this](Row job) { return need_of(job); });
    Plan rated(
        ledger_.jobs(), queues_.size(), [this](std::uint32_t site) { return market_.rated_offer(site); },
        plan_.random(), market_.admission());
    const Seconds arrivals_last = std::max(ledger_.jobs().ready(experiment_.jobs.back()) - experiment_.start, 0.0);
    outcome_.limits = resolve_limits(experiment_, std::move(needs), arrivals_last, rated);
  }
  const Time due = experiment_.start + outcome_.limits.deadline;
  deadline_ = due + rounding * (outcome_.limits.deadline + std::abs(experiment_.start.seconds()) / 1000);
  last_news_ = experiment_.start;
}

bool Broker::is_plan_stale() {
  const auto size = static_cast<double>(waiting() + flights_.size() + queues_.size());
  if (must_plan_ || static_cast<double>(news_) >= news_for_a_plan * size) return true;
  if (engine_.now() < review_) return false;
  if (!plans_ahead() || (flights_.size() == 0 && news_ > 0)) return true;
  for (std::uint32_t site = 0; site < queues_.size(); ++site) {
    const Offer& before = plan_.offer(site);
    const Offer now = market_.offer(site);
    const bool is_repriced = experiment_.pricing == Pricing::posted || flights_.size() == 0
                                 ? now.price != before.price
                                 : differs_much(now.price, before.price);
    if (is_repriced || now.cores != before.cores || differs_much(now.stretch, before.stretch) ||
        differs_much(now.bandwidth, before.bandwidth)) {
      return true;
    }
  }
  return false;
}

Time Broker::next_review() const {
  const Time now = engine_.now();
  // Soon after news, and ever more seldom while there is none.
  const Seconds wait =
      std::max({(now - last_news_) / 25, std::min(deadline_ - now, now - experiment_.start) / 100, 1.0});
  return std::min(std::max(now + wait, grid_.information().next_update()), deadline_);
}

void Broker::note_change(std::uint32_t site) {
  if (!plans_ahead()) changed_.push_back(site);
}

void Broker::forget_plan() {
  if (!market_.take_general_news() && !plans_ahead()) {
    plan_.renew(engine_.now(), changed_);
  } else {
    plan_.restart(engine_.now(), deadline_);
  }
  changed_.clear();
}

void Broker::plan_all() {
  const Time now = engine_.now();
  news_ = 0;
  must_plan_ = false;
  std::vector<JobNeed> needs = std::exchange(unplaced_, {});
  append_all(needs, fresh_);
  fresh_.clear();
  forget_plan();
  if (plans_ahead()) {
    for (Queue& queue : queues_) empty_queue(queue, needs);
    for (const Flight& flight : flights_.all()) {
      if (!is_known(flight.sent) || plan_.offer(flight.site).cores == 0) continue;
      const Time due = flight.sent + plan_.offer(flight.site).duration(flight.need);
      plan_.occupy(flight.site, flight.need.cores, std::max(due - now, 0.0));
    }
  }
  plan(std::move(needs));
}

void Broker::plan(std::vector<JobNeed> needs) {
  const double unspent = uncommitted() + committed_;
  std::vector<JobNeed> bound;  // The strategy has no say over these.
  std::erase_if(needs, [&](JobNeed& need) {
    need.pin = grid_.pin(need.job);
    if (market_.least_cost(need) * (1 - rounding) > unspent) give_up(need, "over_budget");
    if (ledger_.is_over(need.job)) return true;
    const bool is_bound = need.pin != no_site || need.work + need.runtime == 0;
    if (is_bound) bound.push_back(need);
    return is_bound;
  });
  const auto place = [&](std::vector<JobNeed>& some, const auto& choose) {
    if (some.empty()) return;
    if (plans_ahead()) sort_shortest_first(some, plan_.offer(0).site->speed);
    plan_.open(engine_.now(), std::move(some), uncommitted() - queued_cost_);
    choose();
    for (const auto& [need, site] : plan_.assignments()) enqueue(need, site);
    std::ranges::copy_if(plan_.jobs(), std::back_inserter(unplaced_),
                         [&](const JobNeed& need) { return !plan_.is_assigned(need); });
  };
  place(bound, [&] {
    for (const JobNeed& need : plan_.jobs()) place_bound(need);
  });
  place(needs, [&] { strategy_->place(plan_); });
}

void Broker::place_bound(const JobNeed& need) {
  if (need.pin == no_site) return assign_to_lowest(plan_, need, [&](const Offer& at) { return at.duration(need); });
  const std::optional<std::uint32_t> site = market_.find(need.pin);
  if (site && plan_.allows(need, *site) && (!plans_ahead() || plan_.finish(need, *site) <= deadline_)) {
    plan_.assign(need, *site);
  }
}

void Broker::enqueue(const JobNeed& need, std::uint32_t site) {
  Queue& queue = queues_[site];
  if (queue.needs.empty()) to_serve_.push_back(site);
  note_change(site);
  queue.needs.push_back(need);
  queue.offer = plan_.offer(site);
  queue.planned = engine_.now();
  queue.cost += queue.offer.cost(need);
  queued_cost_ += queue.offer.cost(need);
  ++queued_;
}

void Broker::empty_queue(Queue& queue, std::vector<JobNeed>& into) {
  into.insert(into.end(), queue.needs.begin() + static_cast<std::ptrdiff_t>(queue.next), queue.needs.end());
  queued_ -= queue.needs.size() - queue.next;
  queued_cost_ = queued_ == 0 ? 0 : queued_cost_ - queue.cost;
  queue.needs.clear();
  queue.next = 0;
  queue.cost = 0;
}

void Broker::dispatch() {
  // A job that bounces adds to the list.
  for (std::size_t i = 0; i < to_serve_.size(); ++i) serve(to_serve_[i]);  // NOLINT(modernize-loop-convert)
  to_serve_.clear();
}

void Broker::serve(std::uint32_t site) {
  Queue& queue = queues_[site];
  const Time now = engine_.now();
  const Offer& offer = queue.offer;
  while (queue.next < queue.needs.size()) {
    const JobNeed need = queue.needs[queue.next];
    if (!market_.has_room(site, need.cores)) return;
    const double cost = offer.cost(need);
    const bool is_repriced = experiment_.pricing == Pricing::posted && offer.site->price_at(now) != offer.price;
    const bool is_late = plans_ahead() && now > queue.planned && now + offer.duration(need) > deadline_;
    if (is_repriced || is_late || market_.is_shunned(site) || grid_.pin(need.job) != need.pin) {
      must_plan_ = true;
      break;
    }
    ++queue.next;
    --queued_;
    queue.cost -= cost;
    queued_cost_ -= cost;
    if (ledger_.is_over(need.job)) continue;
    if (cost > uncommitted()) {
      unplaced_.push_back(need);
      continue;
    }
    committed_ += cost;
    market_.sent(site, need.cores);
    note_change(site);
    const std::uint32_t tag = flights_.add({need, site, now, offer.transfer_time(need), cost});
    grid_.send(need.job, {experiment_.sites[site], experiment_.home, offer.price, cost, this, tag});
  }
  empty_queue(queue, fresh_);
}

void Broker::give_up(const JobNeed& need, std::string_view reason) {
  if (!ledger_.is_over(need.job)) ledger_.refused(need.job, engine_.now(), JobState::rejected, reason);
}

void Broker::give_up_all(std::string_view reason) {
  for (Queue& queue : queues_) {
    if (queued_ == 0) break;
    empty_queue(queue, unplaced_);
  }
  for (std::vector<JobNeed>* needs : {&unplaced_, &fresh_}) {
    for (const JobNeed& need : std::exchange(*needs, {})) give_up(need, reason);
  }
}

}  // namespace gridwright
