#pragma once

#include <map>
#include <span>

#include <gridwright/engine/network/courier.hpp>
#include <gridwright/grid/data/data_rules.hpp>

namespace gridwright {

/// The catalogue of one run: which stores have which files, and the transfers between them. A copy takes its room when
/// its transfer starts, and both ends are pinned until it is over.
class Replicas {
 public:
  /// Whom to tell of something.
  struct Waiter {
    Callback callback;
    std::uint64_t tag = 0;
  };

  /// The network may be null. All must outlive this.
  Replicas(Engine& engine, Network* network, const DataLayout& layout, const DataRules& rules, std::uint64_t seed);

  [[nodiscard]] const DataLayout& layout() const { return layout_; }
  [[nodiscard]] double bytes(FileId file) const { return layout_.files[file].bytes; }
  [[nodiscard]] const Store& store(StoreId id) const { return stores_[id]; }

  /// The stores that have a whole copy, masters first.
  [[nodiscard]] std::span<const StoreId> holders(FileId file) const { return holders_[file]; }
  [[nodiscard]] bool is_whole(StoreId at, FileId file) const;

  /// The bytes a second that a transfer which began now could expect.
  [[nodiscard]] double rate(StoreId from, StoreId to) const {
    return courier_.probe(layout_.stores[from].endpoint, layout_.stores[to].endpoint);
  }

  /// Of some stores, the one that would deliver first; of equals, any.
  [[nodiscard]] StoreId fastest(std::span<const StoreId> sources, StoreId to);

  /// Asks the optimiser, and deletes what it says. False if it wants no copy, or none can fit.
  bool make_room(StoreId at, FileId file);

  /// Deletes by lowest score, or by last use if there is none. The room must be attainable.
  void force_room(StoreId at, FileId file, const std::function<double(FileId)>& score = {});

  /// There must be room. A temporary copy is deleted when nothing pins it any more.
  void copy(FileId file, StoreId from, StoreId to, MovePurpose purpose, bool is_temporary = false);
  void remove(StoreId at, FileId file);

  /// For a copy that is on its way.
  void when_whole(StoreId at, FileId file, Waiter waiter) { awaited_.emplace(std::pair(at, file), waiter); }

  void read_remotely(FileId file, StoreId from, StoreId to, Waiter waiter);

  /// Sends the file to its first master, and tells the waiter. From there it then goes to every other copy.
  void write(FileId file, StoreId from, Waiter waiter);

  void pin(StoreId at, FileId file);
  void unpin(StoreId at, FileId file);

  /// `listener(store)` is called when a store's attainable room has grown. It must not call back.
  void on_room(Callback listener) { room_listener_ = listener; }

  /// Enters a read in a store's history.
  void note_read(StoreId at, FileId file);
  void note_use(Row job, FileId file, StoreId source, bool is_write = false) {
    log_.uses.push_back({engine_.now(), job, file, source, is_write});
  }

  /// Call it once, at the end.
  [[nodiscard]] DataLog take_log();

 private:
  void insert(StoreId at, FileId file, bool is_master);
  void complete(StoreId at, FileId file);
  void send(FileMove move, Waiter waiter);
  void delivered(std::uint64_t transfer);
  void record(StoreId at, FileId file, ReplicaChange change) {
    log_.events.push_back({engine_.now(), at, file, change});
  }

  Engine& engine_;
  const DataLayout& layout_;
  std::unique_ptr<ReplicaOptimiser> optimiser_;
  Random random_;
  Courier courier_;
  std::vector<Store> stores_;
  std::vector<std::vector<StoreId>> holders_;
  std::vector<Waiter> waiters_;  ///< By transfer.
  std::multimap<std::pair<StoreId, FileId>, Waiter> awaited_;
  Callback room_listener_;
  DataLog log_;
};

}  // namespace gridwright
