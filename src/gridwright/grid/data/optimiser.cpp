#include <algorithm>
#include <tuple>

#include <gridwright/grid/data/optimiser.hpp>

namespace gridwright {

Victims CopyRequest::lowest(const std::function<double(FileId)>& score) const {
  double missing = missing_bytes();
  if (missing <= 0) return {};
  std::vector<std::tuple<double, std::size_t, FileId>> ranked;
  for (const FileId held : store.replicas()) {
    if (store.can_delete(held)) ranked.emplace_back(score(held), ranked.size(), held);
  }
  Victims victims;
  for (std::ranges::make_heap(ranked, std::greater()); missing > 0; ranked.pop_back()) {
    std::ranges::pop_heap(ranked, std::greater());
    missing -= files[victims.emplace_back(std::get<2>(ranked.back()))].bytes;
  }
  return victims;
}

Victims CopyRequest::least_recently_used() const {
  Victims victims;
  double missing = missing_bytes();
  for (auto held = store.replicas().begin(); missing > 0; ++held) {
    if (store.can_delete(*held)) missing -= files[victims.emplace_back(*held)].bytes;
  }
  return victims;
}

}  // namespace gridwright
