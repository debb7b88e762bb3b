#include <numeric>

#include <gridwright/grid/balancing/imbalance.hpp>

namespace gridwright::balancing {

ImbalanceMeter::ImbalanceMeter(const Setup& setup, Record& record)
    : setup_(setup),
      record_(record),
      loads_(setup.nodes.size()),
      per_node_(1 / static_cast<double>(loads_.size())),
      now_(setup.begin),
      interval_(setup.sample_interval),
      next_sample_(setup.begin) {}

Sample ImbalanceMeter::sample(Time time) const {
  const auto count = static_cast<double>(loads_.size());
  const double mean = std::accumulate(loads_.begin(), loads_.end(), 0.0) / count;
  double squares = 0;
  for (const double load : loads_) squares += (load - mean) * (load - mean);
  const auto [least, most] = std::ranges::minmax(loads_);
  return {time, mean, least, most, std::sqrt(squares / count), record_.moves, record_.messages};
}

void ImbalanceMeter::sample_before(Time now) {
  std::vector<Sample>& samples = record_.samples;
  const Sample unchanged = sample(now);
  while (next_sample_ < now) {
    samples.push_back(unchanged);
    samples.back().time = next_sample_;
    if (samples.size() >= setup_.most_samples) {
      for (std::size_t i = 0; i < samples.size(); i += 2) samples[i / 2] = samples[i];
      samples.resize((samples.size() + 1) / 2);
      interval_ *= 2;
    }
    next_sample_ = setup_.begin + static_cast<double>(samples.size()) * interval_;
  }
}

void ImbalanceMeter::close() {
  record_.samples.push_back(sample(now_));
  record_.mean_imbalance = now_ > setup_.begin ? area_ / (now_ - setup_.begin) : 0;
}

}  // namespace gridwright::balancing
