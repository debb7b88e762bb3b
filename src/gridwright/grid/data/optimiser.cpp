#include <algorithm>
#include <tuple>

#include <gridwright/grid/data/optimiser.hpp>

namespace gridwright {
namespace {

Victims lowest_of(const CopyRequest& request, const auto& score) {
  double missing = request.missing_bytes();
  if (missing <= 0) return {};
  std::vector<std::tuple<double, std::uint32_t, FileId>> ranked;
  ranked.reserve(request.store.replicas().size());
  for (const Store::Replica& held : request.store.replicas()) {
    if (held.pins == 0) ranked.emplace_back(score(held), ranked.size(), held.file);
  }
  // One is usually enough, and needs no heap.
  if (const FileId first = std::get<2>(std::ranges::min(ranked)); request.files[first].bytes >= missing) return {first};
  Victims victims;
  for (std::ranges::make_heap(ranked, std::greater()); missing > 0; ranked.pop_back()) {
    std::ranges::pop_heap(ranked, std::greater());
    missing -= request.files[victims.emplace_back(std::get<2>(ranked.back()))].bytes;
  }
  return victims;
}

}  // namespace

Victims CopyRequest::lowest(const std::function<double(FileId)>& score) const {
  return lowest_of(*this, [&](const Store::Replica& held) { return score(held.file); });
}

Victims CopyRequest::unread_first(const std::function<double(const Store::Replica&)>& score) const {
  return lowest_of(*this,
                   [&](const Store::Replica& held) { return held.reads == 0 ? random.uniform() - 1 : score(held); });
}

Victims CopyRequest::least_recently_used() const {
  Victims victims;
  double missing = missing_bytes();
  for (auto held = store.replicas().begin(); missing > 0; ++held) {
    if (held->pins == 0) missing -= files[victims.emplace_back(held->file)].bytes;
  }
  return victims;
}

}  // namespace gridwright
