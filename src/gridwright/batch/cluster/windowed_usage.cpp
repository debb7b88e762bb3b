#include <cmath>

#include <gridwright/batch/cluster/windowed_usage.hpp>

namespace gridwright {

WindowedUsage::WindowedUsage(const UsageWindows& windows, double origin, std::function<Time(Time)> tick)
    : rules_(windows), origin_(origin), tick_(std::move(tick)) {}

void WindowedUsage::change_rate(const Identity& identity, Time time, double rate) {
  advance(time);
  const auto change = [&](Account& account) {
    account.rate += rate;
    account.offset -= rate * (time - window_.start);
  };
  change(everyone_);
  for (const Credential kind : all_credentials) {
    std::vector<Account>& accounts = accounts_[kind];
    if (identity.ids[kind] >= accounts.size()) accounts.resize(identity.ids[kind] + 1);
    change(accounts[identity.ids[kind]]);
  }
}

double WindowedUsage::usage(Credential kind, const Identity& identity) const {
  return identity.ids[kind] < accounts_[kind].size() ? usage_of(accounts_[kind][identity.ids[kind]]) : 0;
}

Time WindowedUsage::beginning_of(double window) const {
  const Time time(window * rules_.length - origin_);
  return tick_ ? tick_(time) : time;
}

void WindowedUsage::advance(Time time) {
  now_ = time;
  if (time < window_.end) return;
  const double current = std::floor((time.seconds() + origin_) / rules_.length);
  if (window_.end == Time::dawn()) {
    window_number_ = current;
    window_ = {time, beginning_of(current + 1)};
  }
  while (window_.end <= time) {
    close_window(everyone_);
    for (std::vector<Account>& accounts : accounts_.items) {
      for (Account& account : accounts) close_window(account);
    }
    // Windows that will have dropped out by the end need not be gone through.
    window_number_ = std::max(window_number_ + 1, current - rules_.depth - 1);
    window_ = {beginning_of(window_number_), beginning_of(window_number_ + 1)};
  }
}

void WindowedUsage::close_window(Account& account) const {
  const double used = account.offset + account.rate * (window_.end - window_.start);
  if (used == 0 && account.past == 0) return;
  account.windows.insert(account.windows.begin(), used);
  account.windows.resize(rules_.depth - 1);
  account.offset = 0;
  account.past = 0;
  for (auto window = account.windows.rbegin(); window != account.windows.rend(); ++window) {
    account.past = rules_.decay * (account.past + *window);
  }
}

}  // namespace gridwright
