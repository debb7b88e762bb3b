#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <gridwright/core/random.hpp>
#include <gridwright/grid/data/store.hpp>

namespace gridwright {

using Victims = std::vector<FileId>;

/// A store lacks a file, and could hold it.
struct CopyRequest {
  FileId file;
  const Store& store;
  std::span<const DataFile> files;
  Random& random;

  /// What must be deleted first; 0 or less if there is room.
  [[nodiscard]] double missing_bytes() const { return files[file].bytes - store.free_bytes(); }

  /// Just enough of the copies that can be deleted, by lowest `score(file)`; of equals, the least recently used.
  [[nodiscard]] Victims lowest(const std::function<double(FileId)>& score) const;

  /// The same by last use alone, in time that does not depend on the store's size.
  [[nodiscard]] Victims least_recently_used() const;

  /// As `lowest`, but the files that were not read in the window go first, in random order. No score may be negative.
  [[nodiscard]] Victims unread_first(const std::function<double(const Store::Replica&)>& score) const;
};

/// Decides whether a store keeps a copy of a file that it needs, and in place of what. One serves all of a run's
/// stores.
class ReplicaOptimiser {
 public:
  ReplicaOptimiser() = default;
  ReplicaOptimiser(const ReplicaOptimiser&) = delete;
  ReplicaOptimiser& operator=(const ReplicaOptimiser&) = delete;
  virtual ~ReplicaOptimiser() = default;

  /// The copies to delete, which must free the missing bytes; nothing to keep no copy.
  virtual std::optional<Victims> decide(const CopyRequest& request) = 0;
};

struct OptimiserKind {
  std::string_view name;
  std::function<std::unique_ptr<ReplicaOptimiser>()> make;
};

/// The built-in optimisers; the first is the default.
std::span<const OptimiserKind> optimiser_kinds();

std::unique_ptr<ReplicaOptimiser> make_lru_optimiser();
std::unique_ptr<ReplicaOptimiser> make_lfu_optimiser();
std::unique_ptr<ReplicaOptimiser> make_no_copies_optimiser();
std::unique_ptr<ReplicaOptimiser> make_binomial_optimiser();
std::unique_ptr<ReplicaOptimiser> make_zipf_optimiser();

/// The reads that a file at `distance` from the mean index can expect in so many steps of a random walk, which widens
/// by `spread` a step. Long sums are taken in blocks, to within 1%.
double binomial_value(double distance, double spread, std::size_t steps);

}  // namespace gridwright
