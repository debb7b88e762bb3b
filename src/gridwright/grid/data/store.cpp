#include <gridwright/grid/data/store.hpp>

namespace gridwright {

std::int32_t ReadHistory::count(FileId file) const {
  const auto counted = counts_.find(file);
  return counted == counts_.end() ? 0 : counted->second;
}

bool Store::can_delete(FileId file) const {
  const auto copy = copies_.find(file);
  return copy != copies_.end() && !copy->second.is_master && copy->second.use->pins == 0;
}

void Store::note_read(Time time, FileId file) {
  std::deque<ReadHistory::Read>& reads = history_.reads_;
  reads.push_back({time, file});
  count_read(file, 1);
  for (; reads.front().time < time - history_.window_; reads.pop_front()) count_read(reads.front().file, -1);
}

void Store::count_read(FileId file, std::int32_t change) {
  const auto counted = history_.counts_.try_emplace(file).first;
  if ((counted->second += change) == 0) history_.counts_.erase(counted);
  const auto copy = copies_.find(file);
  if (copy == copies_.end() || copy->second.is_master) return;
  copy->second.use->reads += change;
  if (change > 0) by_use_.splice(by_use_.end(), by_use_, copy->second.use);
}

}  // namespace gridwright
