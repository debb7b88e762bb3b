#include <algorithm>
#include <utility>

#include <gridwright/engine/network/load_log.hpp>

namespace gridwright {

LoadLog::LoadLog(std::size_t links, std::size_t most_intervals)
    : most_intervals_(most_intervals),
      interval_end_(most_intervals == 0 ? Time::never() : Time::dawn()),
      counts_(most_intervals == 0 ? 0 : links) {}

void LoadLog::reach(Time time) {
  if (loads_.intervals.empty()) {
    loads_ = {time, 0x1p-20};
    return next_interval();
  }
  while (std::max(time, earliest_end_) - loads_.begin >= loads_.interval * static_cast<double>(most_intervals_)) {
    const auto halves = std::exchange(loads_.intervals, {});
    loads_.interval *= 2;
    for (std::size_t half = 0; half < halves.size(); ++half) {
      if (half % 2 == 0) next_interval();
      for (const auto& [link, bytes] : halves[half]) put(link, bytes);
    }
  }
}

void LoadLog::next_interval() {
  loads_.intervals.emplace_back();
  interval_end_ = loads_.begin + loads_.interval * static_cast<double>(loads_.intervals.size());
}

void LoadLog::expect(LinkId link, double bytes, double bandwidth, Time now) {
  if (!counts_.empty()) earliest_end_ = std::max(earliest_end_, now + (counts_[link].expected += bytes) / bandwidth);
}

void LoadLog::add(LinkId link, double bytes) {
  if (counts_.empty()) return;
  counts_[link].expected -= bytes;
  put(link, bytes);
}

void LoadLog::put(LinkId link, double bytes) {
  std::vector<LinkLoads::Load>& current = loads_.intervals.back();
  std::uint32_t& position = counts_[link].position;
  if (position >= current.size() || current[position].link != link) {
    position = current.size();
    current.push_back({link, 0});
  }
  current[position].bytes += bytes;
}

}  // namespace gridwright
