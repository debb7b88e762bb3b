#pragma once

#include <deque>
#include <list>
#include <map>
#include <unordered_map>
#include <vector>

#include <gridwright/model/data_grid.hpp>

namespace gridwright {

/// The reads that a store has made or served, over a window that reaches back from the latest.
class ReadHistory {
 public:
  struct Read {
    Time time;
    FileId file;
  };

  explicit ReadHistory(Seconds window) : window_(window) {}

  /// Oldest first.
  [[nodiscard]] const std::deque<Read>& reads() const { return reads_; }

  /// Of the files that were read.
  [[nodiscard]] const std::map<FileId, std::int32_t>& counts() const { return counts_; }
  [[nodiscard]] std::int32_t count(FileId file) const;

 private:
  friend class Store;

  Seconds window_;
  std::deque<Read> reads_;
  std::map<FileId, std::int32_t> counts_;
};

/// The files at one place. `Replicas` changes it, and policies look at it.
class Store {
 public:
  /// A copy that is not a master.
  struct Replica {
    FileId file;
    std::int32_t reads;  ///< In the history.
    std::int32_t pins = 0;
  };

  Store(double capacity, Seconds window) : capacity_(capacity), history_(window) {}

  /// Also if the copy is still on its way.
  [[nodiscard]] bool holds(FileId file) const { return copies_.contains(file); }

  /// Whether it holds a copy that is neither a master nor pinned.
  [[nodiscard]] bool can_delete(FileId file) const;

  [[nodiscard]] double free_bytes() const { return capacity_ - used_; }

  /// What would be free if all were deleted that can be.
  [[nodiscard]] double attainable_bytes() const { return capacity_ - fixed_; }

  /// All but the masters, the least recently used first.
  [[nodiscard]] const std::list<Replica>& replicas() const { return by_use_; }
  [[nodiscard]] const ReadHistory& history() const { return history_; }

 private:
  friend class Replicas;

  struct Copy {
    bool is_master = false;
    bool is_whole = false;
    bool is_temporary = false;  ///< It goes with its last pin.
    std::list<Replica>::iterator use;
  };

  void note_read(Time time, FileId file);
  void count_read(FileId file, std::int32_t change);

  double capacity_;
  double used_ = 0;
  double fixed_ = 0;
  std::unordered_map<FileId, Copy> copies_;
  std::list<Replica> by_use_;
  ReadHistory history_;
};

}  // namespace gridwright
