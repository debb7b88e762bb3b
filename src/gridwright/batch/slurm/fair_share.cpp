#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <gridwright/batch/slurm/fair_share.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::slurm {

FairShare::FairShare(const Rules& rules)
    : rules_(rules),
      log_decay_(rules.priority.half_life > 0 ? std::log1p(-0.693 / std::max(rules.priority.half_life, 1.0)) : 0),
      shares_(rules.associations.size()) {
  const std::vector<Association>& all = rules.associations;
  std::vector<double> shares_below(all.size());
  shares_[0].usage = all[0].usage;
  for (std::uint32_t i = 1; i < all.size(); ++i) {
    Share& share = shares_[i];
    share.usage = all[i].usage;
    share.parent = all[all[i].parent].uses_parent ? shares_[all[i].parent].parent : all[i].parent;
    if (!all[i].uses_parent || !all[i].user.empty()) shares_[share.parent].children.push_back(i);
    if (!all[i].uses_parent) shares_below[share.parent] += all[i].shares;
  }
  for (std::uint32_t i = 1; i < all.size(); ++i) {
    if (!all[i].uses_parent && all[i].shares > 0) shares_[i].fraction = all[i].shares / shares_below[shares_[i].parent];
  }
}

Datum FairShare::targets() const {
  const std::vector<Association>& all = rules_.associations;
  std::vector<double> due(all.size(), 1);
  std::map<std::pair<std::string_view, std::string_view>, double> sums;
  for (std::uint32_t i = 1; i < all.size(); ++i) {
    due[i] = due[shares_[i].parent] * shares_[i].fraction;
    sums[{"account", all[i].account}] += due[i];
    sums[{"account", all[shares_[i].parent].account}] -= shares_[i].parent == 0 ? 0 : due[i];
    if (!all[i].user.empty()) sums[{"user", all[i].user}] += due[i];
  }
  Datum list = Datum::list();
  for (const auto& [holder, share] : sums) {
    if (share > 1e-9) list.push_back(Datum().set(holder.first, holder.second).set("target", share));
  }
  return list;
}

double FairShare::charge_for(Seconds ran) const { return ran * std::exp(log_decay_ * ran); }

void FairShare::begin(std::uint32_t association, double rate, Seconds left) {
  Share& share = shares_[association];
  ++share.jobs;
  share.rate += rate;
  share.adjustment += rate * (charge_for(left) - charge_for(rules_.priority.period));
}

void FairShare::end(std::uint32_t association, double rate, Seconds ran, Seconds left) {
  Share& share = shares_[association];
  const Seconds period = rules_.priority.period;
  const Seconds in_period = std::min(ran, period - left);
  // Rounding must not leave anything behind.
  share.rate = --share.jobs == 0 ? 0 : share.rate - rate;
  // The last two terms undo what `begin` adjusted, if that was in this period.
  share.adjustment += rate * (charge_for(in_period) - charge_for(in_period + left) + charge_for(period));
}

void FairShare::advance(double periods) {
  const Seconds period = rules_.priority.period;
  const double decay = std::exp(log_decay_ * period);
  const double later_decay = std::pow(decay, periods - 1);
  const double charge = charge_for(period) * (decay < 1 ? (1 - decay * later_decay) / (1 - decay) : periods);
  for (Share& share : shares_) {
    const double usage = (share.usage * decay + std::exchange(share.adjustment, 0)) * later_decay + share.rate * charge;
    share.usage = usage > 1e-100 ? usage : 0;
  }
  factors_are_stale_ = true;
}

void FairShare::forget_usage() {
  for (Share& share : shares_) share.usage = 0;
  factors_are_stale_ = true;
}

double FairShare::factor(std::uint32_t association) {
  if (std::exchange(factors_are_stale_, false)) {
    add_up();
    rules_.priority.is_fair_tree ? rank_by_fair_tree() : apply_classic_formula();
  }
  return shares_[association].factor;
}

void FairShare::add_up() {
  for (Share& share : shares_) share.total = share.usage;
  for (std::size_t i = shares_.size() - 1; i > 0; --i) shares_[rules_.associations[i].parent].total += shares_[i].total;
}

void FairShare::rank_by_fair_tree() {
  const auto is_user = [this](std::uint32_t i) { return !rules_.associations[i].user.empty(); };
  double users = 0;
  for (std::uint32_t i = 1; i < shares_.size(); ++i) {
    Share& share = shares_[i];
    share.level = share.total > 0 ? share.fraction * shares_[share.parent].total / share.total : forever;
    if (share.fraction == 0) share.level = rules_.associations[i].uses_parent ? forever : 0;
    users += is_user(i) ? 1 : 0;
  }

  double next_rank = users;
  double rank = users;
  const auto walk = [&](const auto& self, std::vector<std::uint32_t> siblings, bool is_tied) -> void {
    std::ranges::sort(siblings, std::greater(),
                      [&](std::uint32_t i) { return std::pair(shares_[i].level, is_user(i)); });
    for (std::size_t at = 0; at < siblings.size();) {
      const double level = shares_[siblings[at]].level;
      if (at > 0) is_tied = shares_[siblings[at - 1]].level == level;
      if (is_user(siblings[at])) {
        if (!is_tied) rank = next_rank;
        --next_rank;
        shares_[siblings[at++]].factor = rank / users;
        continue;
      }
      std::vector<std::uint32_t> pooled;
      for (; at < siblings.size() && shares_[siblings[at]].level == level; ++at)
        append_all(pooled, shares_[siblings[at]].children);
      self(self, std::move(pooled), is_tied);
    }
  };
  walk(walk, shares_[0].children, false);
}

void FairShare::apply_classic_formula() {
  std::vector<double> entitled(shares_.size(), 1);
  std::vector<double> effective(shares_.size(), 1);
  for (std::uint32_t i = 1; i < shares_.size(); ++i) {
    Share& share = shares_[i];
    const double fraction = rules_.associations[i].uses_parent ? 1 : share.fraction;
    const double used = shares_[0].total > 0 ? share.total / shares_[0].total : 0;
    entitled[i] = entitled[share.parent] * fraction;
    effective[i] = share.parent == 0 ? used : used + (effective[share.parent] - used) * fraction;
    share.factor = entitled[i] > 0 ? std::exp2(-effective[i] / entitled[i] / rules_.priority.dampening) : 0;
  }
}

}  // namespace gridwright::slurm
