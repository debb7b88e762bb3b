#include <algorithm>

#include <gridwright/grid/placing.hpp>

namespace gridwright {
namespace {

/// With so few sites or jobs, every site is asked about every job. With more, only the most promising are.
constexpr std::size_t few_sites = 24;
constexpr std::size_t few_jobs = 8;
constexpr std::size_t most_asked = 4;

constexpr auto is_behind = [](const auto& a, const auto& b) {
  return a.finish != b.finish ? a.finish > b.finish : a.rank > b.rank;
};

}  // namespace

void fill_in_order(Plan& plan, std::span<const std::uint32_t> sites) {
  for (const JobNeed& need : plan.jobs()) {
    while (!sites.empty() && plan.is_full(need, sites.front())) sites = sites.subspan(1);
    for (const std::uint32_t site : sites) {
      if (plan.offer(site).cost(need) > plan.budget_left()) break;
      if (!plan.allows(need, site) || plan.finish(need, site) > plan.deadline()) continue;
      plan.assign(need, site);
      break;
    }
  }
}

void Race::enter(std::uint32_t site) {
  entrants_.push_back({Time::dawn(), site, entered_++});
  if (is_heap_) {
    std::ranges::push_heap(entrants_, is_behind);
  } else if (entered_ > few_sites && plan_->jobs().size() > few_jobs) {
    is_heap_ = true;
    std::ranges::make_heap(entrants_, is_behind);
  }
}

Race::Entrant Race::asked(Entrant entrant, const JobNeed& need) {
  entrant.finish = plan_->finish(need, entrant.site);
  return entrant;
}

void Race::call_up(const JobNeed& need) {
  Time earliest = Time::never();
  while (!entrants_.empty() && entrants_.front().finish < earliest) {
    const bool is_new = entrants_.front().finish == Time::dawn();
    if (!is_new && called_.size() >= most_asked && earliest <= plan_->deadline() && earliest != Time::never()) break;
    std::ranges::pop_heap(entrants_, is_behind);
    const Entrant& called = called_.emplace_back(asked(entrants_.back(), need));
    entrants_.pop_back();
    if (plan_->allows(need, called.site)) earliest = std::min(earliest, called.finish);
  }
}

bool Race::assign(const JobNeed& need) {
  if (is_heap_) {
    call_up(need);
  } else {
    for (Entrant& entrant : entrants_) entrant = asked(entrant, need);
  }
  std::vector<Entrant>& field = is_heap_ ? called_ : entrants_;
  std::erase_if(field, [&](const Entrant& entrant) {
    return entrant.finish > plan_->deadline() && plan_->is_full(need, entrant.site);
  });
  Entrant* winner = nullptr;
  for (Entrant& entrant : field) {
    const bool leads = winner == nullptr || is_behind(*winner, entrant);
    if (leads && entrant.finish <= plan_->deadline() && plan_->allows(need, entrant.site)) winner = &entrant;
  }
  if (winner != nullptr) plan_->assign(need, winner->site);
  if (winner != nullptr && is_heap_) *winner = asked(*winner, need);
  for (const Entrant& entrant : called_) {
    entrants_.push_back(entrant);
    std::ranges::push_heap(entrants_, is_behind);
  }
  called_.clear();
  return winner != nullptr;
}

BudgetShares::BudgetShares(Plan& plan)
    : plan_(&plan), speed_(plan.offer(0).site->speed), too_dear_(plan.cheapest_first()) {
  for (const JobNeed& need : plan.jobs()) size_left_ += size(need);
}

bool BudgetShares::enter_affordable(const JobNeed& need, Race& race) {
  // A job of no length costs nothing anywhere, which says nothing of what the others can afford.
  if (size(need) == 0) return false;
  const double share = plan_->budget_left() * (size(need) / std::max(size_left_, size(need)));
  const std::size_t before = too_dear_.size();
  while (!too_dear_.empty() && plan_->offer(too_dear_.front()).cost(need) <= share) {
    race.enter(too_dear_.front());
    too_dear_ = too_dear_.subspan(1);
  }
  return too_dear_.size() < before;
}

}  // namespace gridwright
