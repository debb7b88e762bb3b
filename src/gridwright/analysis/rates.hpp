#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/analysis/meter.hpp>
#include <gridwright/core/error.hpp>

// Money is counted in integers, and rounded only when a line of a bill is complete.
namespace gridwright {

/// For an hour, in billionths of the currency.
using Price = std::int64_t;
inline constexpr double price_scale = 1e9;

/// A cost that has not been rounded.
class Cost {
 public:
  /// Of the core hours charged, the GPU hours and the GiB hours. Throws InputError if it is too large to count.
  Cost(const Usage& usage, const std::array<Price, 3>& prices);
  Cost() = default;

  Cost& operator+=(const Cost& other);

  /// In the currency's smallest unit; a half goes up.
  [[nodiscard]] Amount rounded(int decimals) const;

 private:
  Amount fractions_ = 0;
};

/// Some prices, and the runs that they apply to. An empty list matches any name.
struct Rate {
  std::vector<std::string> queues;
  std::vector<std::string> qos;
  std::vector<std::string> clusters;
  Window window;
  std::array<std::optional<Price>, 3> prices;  ///< In the order of Cost's.
};

/// What an account, user or group may spend in a window: money, or else charged core time.
struct Grant {
  std::string account;
  std::string user;
  std::string group;
  Window window;
  bool is_money = false;
  Amount granted = 0;  ///< In the currency's smallest unit, or in microseconds.
};

struct Rates {
  Place file;
  std::string currency;
  int decimals = 2;
  std::vector<Rate> rates;
  std::vector<Grant> allocations;
};

/// Prices the runs of one table. Each price comes from the most particular rate that applies and states it.
class Pricer {
 public:
  Pricer(const Rates& rates, const JobTable& jobs);

  /// A run is split where the rates change. Throws InputError if it used something while no rate applied.
  Cost cost(Row row, const Meter& meter, const Window& window);

 private:
  /// For each stretch between two changes; nothing where no rate applies.
  using Schedule = std::vector<std::optional<std::array<Price, 3>>>;

  const Schedule& schedule_of(Row row);

  const Rates& rates_;
  const JobTable& jobs_;
  std::vector<const Rate*> general_first_;
  std::vector<Time> changes_;
  std::map<std::array<NameId, 3>, Schedule> schedules_;
};

/// What has been used of each allocation up to a time, in the unit of its grant.
std::vector<Amount> allocations_used(const JobTable& jobs, const Rates& rates, ChargeRule rule, Time up_to);

}  // namespace gridwright
