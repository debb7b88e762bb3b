#include <algorithm>

#include <gridwright/core/names.hpp>

namespace gridwright {

std::size_t Names::bucket_of(std::string_view name) const {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = std::hash<std::string_view>()(name) & mask;
  while (buckets_[bucket] != 0 && names_[buckets_[bucket]] != name) bucket = (bucket + 1) & mask;
  return bucket;
}

NameId Names::intern(std::string_view name) {
  if (name.empty()) return 0;
  if (names_.size() * 2 > buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(64, buckets_.size() * 4), 0);
    for (NameId id = 1; id < names_.size(); ++id) buckets_[bucket_of(names_[id])] = id;
  }
  NameId& id = buckets_[bucket_of(name)];
  if (id == 0) {
    id = static_cast<NameId>(names_.size());
    names_.emplace_back(name);
  }
  return id;
}

std::optional<NameId> Names::find(std::string_view name) const {
  if (name.empty()) return 0;
  const NameId id = buckets_.empty() ? 0 : buckets_[bucket_of(name)];
  return id == 0 ? std::nullopt : std::optional(id);
}

}  // namespace gridwright
