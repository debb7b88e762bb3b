#include <algorithm>
#include <map>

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

/// Whether each job is at least as long as the one before at every site, and `cheapest_first` holds for them all.
bool are_jobs_alike(Plan& plan) {
  return std::ranges::all_of(plan.jobs(), [&](const JobNeed& need) { return plan.is_ordered_for(need); });
}

}  // namespace

void fill_in_order(Plan& plan, std::span<const std::uint32_t> sites) {
  const bool is_by_width = are_jobs_alike(plan);
  std::map<std::int32_t, std::size_t> first_open;  // For jobs of each width, or of all.
  for (const JobNeed& need : plan.jobs()) {
    const std::int32_t width = is_by_width ? need.cores : 1;
    const auto is_closed = [&](std::uint32_t site) {
      return width > plan.offer(site).site->widest_job || plan.is_full(need, site, width);
    };
    std::size_t& first = first_open[width];
    while (first < sites.size() && is_closed(sites[first])) ++first;
    for (const std::uint32_t site : sites.subspan(first)) {
      if (plan.offer(site).cost(need) > plan.budget_left()) break;
      if (!plan.allows(need, site) || plan.finish(need, site) > plan.deadline()) continue;
      plan.assign(need, site);
      break;
    }
  }
}

bool suits_trees(Plan& plan) {
  return plan.site_count() > few_sites && plan.jobs().size() <= few_jobs && are_jobs_alike(plan);
}

std::optional<std::size_t> cheapest_in_time(Plan& plan, const JobNeed& need) {
  const std::size_t end = first_dearer(plan, need, 0, plan.budget_left());
  SiteTree& tree = plan.tree(SiteQuestion::cheapest);
  const std::optional<std::uint32_t> site = tree.lowest(
      need, [&](const Outlook& at) { return at.first_rank < end && at.finish(need) <= plan.deadline() ? 0 : forever; });
  return site ? std::optional(tree.rank_of(*site)) : std::nullopt;
}

std::size_t first_dearer(Plan& plan, const JobNeed& need, std::size_t first, double most) {
  const std::span<const std::uint32_t> sites = plan.cheapest_first();
  if (most == forever) return sites.size();
  const auto costs_at_most = [&](double cost) {
    return [&, cost](std::uint32_t site) { return plan.offer(site).cost(need) <= cost; };
  };
  auto next = sites.begin() + static_cast<std::ptrdiff_t>(first);
  // Costs follow the sites' order only to within their rounding.
  if (next != sites.end() && costs_at_most(most)(*next) && plan.is_ordered_for(need))
    next = std::partition_point(next, sites.end(), costs_at_most(most * (1 - 1e-12)));
  return std::find_if_not(next, sites.end(), costs_at_most(most)) - sites.begin();
}

bool Race::is_hopeless() const {
  const auto is_down = [&](const Entrant& entrant) { return plan_->offer(entrant.site).cores == 0; };
  return first_ + entered_ == end_ && std::ranges::all_of(entrants_, is_down);
}

void Race::enter_next() {
  entrants_.push_back({Time::dawn(), plan_->cheapest_first()[first_ + entered_], entered_});
  ++entered_;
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

bool Race::assign_by_tree(const JobNeed& need) {
  const std::optional<std::uint32_t> site = plan_->tree(SiteQuestion::soonest).lowest(need, [&](const Outlook& at) {
    const Time finish = at.finish(need);
    return at.last_rank >= first_ && at.first_rank < end_ && finish <= plan_->deadline() ? finish.seconds() : forever;
  });
  if (site) plan_->assign(need, *site);
  return site.has_value();
}

bool Race::assign(const JobNeed& need) {
  if (end_ - first_ > few_sites && suits_trees(*plan_)) return assign_by_tree(need);
  while (first_ + entered_ < end_) enter_next();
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

BudgetShares::BudgetShares(Plan& plan) : plan_(&plan), speed_(plan.offer(0).site->speed) {
  for (const JobNeed& need : plan.jobs()) size_left_ += size(need);
}

bool BudgetShares::enter_affordable(const JobNeed& need, Race& race) {
  // A job of no length costs nothing anywhere, which says nothing of what the others can afford.
  if (size(need) == 0) return false;
  const double share = plan_->budget_left() * (size(need) / std::max(size_left_, size(need)));
  const std::size_t before = race.end();
  race.extend(first_dearer(*plan_, need, before, share));
  return race.end() > before;
}

}  // namespace gridwright
