#pragma once

#include <gridwright/grid/data/replicas.hpp>
#include <gridwright/grid/grid.hpp>
#include <gridwright/grid/idle_routes.hpp>

namespace gridwright {

/// Watches what jobs read and write, says where a file is fetched from, and makes copies in the background.
/// This one makes none, and fetches from the fastest copy.
class Replicator {
 public:
  explicit Replicator(Replicas& replicas) : replicas_(replicas) {}
  Replicator(const Replicator&) = delete;
  Replicator& operator=(const Replicator&) = delete;
  virtual ~Replicator() = default;

  /// A job at a site asks for a file, whether the site has it or not.
  virtual void accessed(StoreId /*site*/, FileId /*file*/, bool /*is_write*/) {}

  [[nodiscard]] virtual StoreId source(StoreId site, FileId file) {
    return replicas_.fastest(replicas_.holders(file), site);
  }

 protected:
  Replicas& replicas_;
};

/// ChicSim's: a site that is asked often enough for a file that it has pushes a copy to another.
std::unique_ptr<Replicator> make_push_replicator(Grid& grid, Replicas& replicas, const DataRules& rules,
                                                 std::uint64_t seed);

/// GridNet's: reads climb a tree of stores, and after each window each store weighs the gain of a copy and its cost.
std::unique_ptr<Replicator> make_tree_replicator(Grid& grid, Replicas& replicas, const DataRules& rules,
                                                 IdleRoutes routes);

}  // namespace gridwright
