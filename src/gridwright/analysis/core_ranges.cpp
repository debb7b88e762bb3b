#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <gridwright/analysis/core_ranges.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright {
namespace {

struct Range {
  std::int64_t first;
  std::int64_t size;
};

class FreeCores {
 public:
  FreeCores(std::int64_t first, std::int64_t cores) : end_(first + cores) {
    if (cores > 0) give({first, cores});
  }

  /// The smallest range that suffices, else the largest ones.
  std::vector<Range> take(std::int64_t cores) {
    if (cores > free_) {
      const Range added{end_, cores - free_};
      end_ += added.size;
      give(added);
    }
    std::vector<Range> taken;
    while (cores > 0) {
      const auto [size, first] = *by_size_.lower_bound({std::min(cores, by_size_.rbegin()->first), 0});
      remove({first, size});
      if (size > cores) give({first + cores, size - cores});
      cores -= taken.emplace_back(Range{first, std::min(size, cores)}).size;
    }
    std::ranges::sort(taken, {}, &Range::first);
    return taken;
  }

  void give(Range range) {
    if (const auto next = by_first_.find(range.first + range.size); next != by_first_.end()) {
      range.size += remove({next->first, next->second}).size;
    }
    if (auto before = by_first_.lower_bound(range.first); before != by_first_.begin()) {
      --before;
      if (before->first + before->second == range.first) {
        const Range joined = remove({before->first, before->second});
        range = {joined.first, joined.size + range.size};
      }
    }
    by_first_.emplace(range.first, range.size);
    by_size_.emplace(range.size, range.first);
    free_ += range.size;
  }

  [[nodiscard]] std::int64_t end() const { return end_; }

 private:
  Range remove(Range range) {
    by_first_.erase(range.first);
    by_size_.erase({range.size, range.first});
    free_ -= range.size;
    return range;
  }

  std::map<std::int64_t, std::int64_t> by_first_;
  std::set<std::pair<std::int64_t, std::int64_t>> by_size_;
  std::int64_t free_ = 0;
  std::int64_t end_;
};

}  // namespace

CoreRanges assign_core_ranges(const JobTable& runs, std::span<const Row> rows, std::int64_t cores, std::int64_t first) {
  std::vector order = indices_below<std::size_t>(rows.size());
  std::ranges::stable_sort(
      order, {}, [&](std::size_t i) { return std::pair(runs.start[rows[i]].seconds(), runs.end[rows[i]].seconds()); });
  FreeCores free(first, cores);
  std::multimap<Time, Range> held;
  CoreRanges ranges{std::vector<std::string>(rows.size())};
  for (const std::size_t i : order) {
    for (; !held.empty() && held.begin()->first <= runs.start[rows[i]]; held.erase(held.begin()))
      free.give(held.begin()->second);
    std::string& text = ranges.of_run[i];
    for (const Range range : free.take(std::max(runs.cores_held(rows[i]), 1))) {
      held.emplace(runs.end[rows[i]], range);
      text += fmt::format("{}{}", text.empty() ? "" : " ", range.first);
      if (range.size > 1) text += fmt::format("-{}", range.first + range.size - 1);
    }
  }
  ranges.end = free.end();
  return ranges;
}

}  // namespace gridwright
