#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <gridwright/grid/balancing/record.hpp>
#include <gridwright/grid/balancing/setup.hpp>

namespace gridwright::balancing {

/// Holds each node's queue length per core, and records how unequal they are. A change costs O(1), and a sample O(n).
class ImbalanceMeter {
 public:
  ImbalanceMeter(const Setup& setup, Record& record);

  [[nodiscard]] double load(NodeId node) const { return loads_[node]; }

  /// Takes the samples that are due before `now`. Call it before changing anything that a sample holds.
  void advance(Time now) {
    if (now == now_) return;
    if (next_sample_ < now) sample_before(now);
    const double mean = sum_ * per_node_;
    const double deviation = std::sqrt(std::max(squares_ * per_node_ - mean * mean, 0.0));
    area_ += deviation * (now - now_);
    record_.max_imbalance = std::max(record_.max_imbalance, deviation);
    now_ = now;
  }

  void set(NodeId node, double load, Time now) {
    advance(now);
    sum_ += load - loads_[node];
    squares_ += load * load - loads_[node] * loads_[node];
    loads_[node] = load;
  }

  /// The run ends with the last call of `advance`.
  void close();

 private:
  void sample_before(Time now);
  [[nodiscard]] Sample sample(Time time) const;

  const Setup& setup_;
  Record& record_;
  std::vector<double> loads_;
  double per_node_;
  double sum_ = 0;
  double squares_ = 0;
  double area_ = 0;
  Time now_;
  Seconds interval_;
  Time next_sample_;
};

}  // namespace gridwright::balancing
