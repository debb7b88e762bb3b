#include <gridwright/grid/data/store.hpp>

namespace gridwright {

void ReadHistory::add(Time time, FileId file) {
  reads_.push_back({time, file});
  ++counts_[file];
  for (; reads_.front().time < time - window_; reads_.pop_front()) {
    const auto counted = counts_.find(reads_.front().file);
    if (--counted->second == 0) counts_.erase(counted);
  }
}

std::int32_t ReadHistory::count(FileId file) const {
  const auto counted = counts_.find(file);
  return counted == counts_.end() ? 0 : counted->second;
}

bool Store::can_delete(FileId file) const {
  const auto copy = copies_.find(file);
  return copy != copies_.end() && !copy->second.is_master && copy->second.pins == 0;
}

}  // namespace gridwright
