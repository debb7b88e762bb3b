#pragma once

#include <vector>

#include <gridwright/model/placement.hpp>

namespace gridwright {

/// The items on each processor, kept up to date in constant time.
class Members {
 public:
  Members(const Assignment& on, std::size_t processors) : lists_(processors), slots_(on.size()) {
    for (std::int32_t item = 0; item < std::ssize(on); ++item) add(item, on[item]);
  }

  const std::vector<std::int32_t>& operator[](std::size_t processor) const { return lists_[processor]; }

  void move(std::int32_t item, std::int32_t from, std::int32_t to) {
    const std::int32_t last = lists_[from].back();
    lists_[from][slots_[last] = slots_[item]] = last;
    lists_[from].pop_back();
    add(item, to);
  }

 private:
  void add(std::int32_t item, std::int32_t processor) {
    slots_[item] = lists_[processor].size();
    lists_[processor].push_back(item);
  }

  std::vector<std::vector<std::int32_t>> lists_;
  std::vector<std::size_t> slots_;
};

}  // namespace gridwright
