#include <algorithm>
#include <tuple>

#include <gridwright/analysis/rates.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {
namespace {

constexpr Amount kibibytes_in_a_gibibyte = 1 << 20;

/// A Cost counts in KiB-microseconds times billionths, so that no price needs a division.
constexpr Amount fractions_in_a_unit = kibibytes_in_a_gibibyte * 3'600'000'000 * 1'000'000'000;

void add_product(Amount& sum, Amount a, Amount b) {
  Amount product = 0;
  if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(sum, product, &sum)) {
    throw InputError("a line of the bill comes to more than 45 trillion; check the rates");
  }
}

bool allows(const std::vector<std::string>& names, std::string_view name) {
  return names.empty() || contains(names, name);
}

}  // namespace

Cost::Cost(const Usage& usage, const std::array<Price, 3>& prices) {
  add_product(fractions_, usage.charged, prices[0] * kibibytes_in_a_gibibyte);
  add_product(fractions_, usage.gpu, prices[1] * kibibytes_in_a_gibibyte);
  add_product(fractions_, usage.memory, prices[2]);
}

Cost& Cost::operator+=(const Cost& other) {
  add_product(fractions_, other.fractions_, 1);
  return *this;
}

Amount Cost::rounded(int decimals) const {
  Amount smallest = fractions_in_a_unit;
  for (int i = 0; i < decimals; ++i) smallest /= 10;
  return fractions_ / smallest + (fractions_ % smallest >= smallest / 2 ? 1 : 0);
}

Pricer::Pricer(const Rates& rates, const JobTable& jobs)
    : rates_(rates), jobs_(jobs), changes_{Time::dawn(), Time::never()} {
  for (const Rate& rate : rates.rates) {
    general_first_.push_back(&rate);
    changes_.insert(changes_.end(), {rate.window.from, rate.window.to});
  }
  std::ranges::sort(changes_, std::less());
  changes_.erase(std::unique(changes_.begin(), changes_.end()), changes_.end());
  std::ranges::sort(general_first_, {}, [](const Rate* rate) {
    const int conditions =
        (rate->queues.empty() ? 0 : 1) + (rate->qos.empty() ? 0 : 1) + (rate->clusters.empty() ? 0 : 1);
    return std::tuple(conditions, rate->window.from.seconds(), -rate->window.to.seconds(), rate);
  });
}

const Pricer::Schedule& Pricer::schedule_of(Row row) {
  Schedule& schedule = schedules_[{jobs_.queue.id(row), jobs_.qos.id(row), jobs_.cluster.id(row)}];
  if (!schedule.empty()) return schedule;
  schedule.resize(changes_.size() - 1);
  for (const Rate* rate : general_first_) {
    if (!allows(rate->queues, jobs_.queue[row]) || !allows(rate->qos, jobs_.qos[row]) ||
        !allows(rate->clusters, jobs_.cluster[row]))
      continue;
    for (std::size_t stretch = 0; stretch < schedule.size(); ++stretch) {
      if (!rate->window.contains(changes_[stretch])) continue;
      std::array<Price, 3> prices = schedule[stretch].value_or(std::array<Price, 3>{});
      for (std::size_t i = 0; i < prices.size(); ++i) prices[i] = rate->prices[i].value_or(prices[i]);
      schedule[stretch] = prices;
    }
  }
  return schedule;
}

Cost Pricer::cost(Row row, const Meter& meter, const Window& window) {
  const Schedule& schedule = schedule_of(row);
  Cost total;
  std::size_t stretch =
      std::ranges::upper_bound(changes_, std::max(meter.start(), window.from), std::less()) - changes_.begin() - 1;
  for (; changes_[stretch] <= std::min(meter.end(), window.to); ++stretch) {
    const Usage usage = meter.usage_in(window.within({changes_[stretch], changes_[stretch + 1]}));
    if (const auto& prices = schedule[stretch]) {
      total += Cost(usage, *prices);
    } else if (usage.charged > 0 || usage.gpu > 0) {
      throw InputError(rates_.file,
                       "no rate applies to job {} (queue {}, QoS {}) at the time that it ran; add one, with core_hour "
                       "= 0 if it is free",
                       quote(jobs_.id[row]), quote(jobs_.queue[row]), quote(jobs_.qos[row]));
    }
  }
  return total;
}

std::vector<Amount> allocations_used(const JobTable& jobs, const Rates& rates, ChargeRule rule, Time up_to) {
  constexpr NameId anyone = 0;
  std::map<std::array<NameId, 3>, std::vector<std::size_t>> by_holder;
  for (std::size_t i = 0; i < rates.allocations.size(); ++i) {
    const Grant& allocation = rates.allocations[i];
    const auto account = jobs.account.names().find(allocation.account);
    const auto user = jobs.user.names().find(allocation.user);
    const auto group = jobs.group.names().find(allocation.group);
    if (account && user && group) by_holder[{*account, *user, *group}].push_back(i);
  }
  Pricer pricer(rates, jobs);
  std::vector<Cost> costs(rates.allocations.size());
  std::vector<Amount> used(rates.allocations.size());
  for (Row row = 0; row < jobs.size() && !by_holder.empty(); ++row) {
    const Meter meter(jobs, row, rule);
    const std::array<NameId, 3> own{jobs.account.id(row), jobs.user.id(row), jobs.group.id(row)};
    // Each subset of the run's three names could hold an allocation.
    for (unsigned subset = 0; subset < 1U << own.size(); ++subset) {
      std::array<NameId, 3> holder{};
      bool is_distinct = true;
      for (std::size_t i = 0; i < own.size(); ++i) {
        if ((subset >> i & 1) != 0) is_distinct &= (holder[i] = own[i]) != anyone;
      }
      const auto found = is_distinct ? by_holder.find(holder) : by_holder.end();
      if (found == by_holder.end()) continue;
      for (const std::size_t i : found->second) {
        const Window window = rates.allocations[i].window.within({Time::dawn(), up_to});
        if (rates.allocations[i].is_money) costs[i] += pricer.cost(row, meter, window);
        used[i] += meter.usage_in(window).charged;
      }
    }
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (rates.allocations[i].is_money) used[i] = costs[i].rounded(rates.decimals);
  }
  return used;
}

}  // namespace gridwright
