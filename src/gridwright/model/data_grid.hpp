#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <gridwright/model/platform/transfers.hpp>

// Files, the places that keep them, and the jobs that use them. Sizes are whole bytes, so their sums are exact.
namespace gridwright {

using FileId = std::uint32_t;

/// Each site's store has the site's number. Stores without a site follow.
using StoreId = std::uint32_t;
inline constexpr StoreId no_store = std::numeric_limits<StoreId>::max();

struct DataFile {
  std::string name;
  double bytes = 0;
  double index = 0;              ///< Files of like content have indices that are close.
  std::vector<StoreId> masters;  ///< At least one. They are never deleted.
  std::vector<StoreId> copies;   ///< That exist from the start.
};

struct StorePlan {
  std::string name;
  Endpoint endpoint = 0;
  double capacity = forever;
  StoreId parent = no_store;
};

struct FileAccess {
  FileId file = 0;
  bool is_write = false;
  double share = 0;  ///< Of the job's computing, that follows this access.
};

struct JobFiles {
  std::vector<FileAccess> accesses;
  std::uint32_t set = 0;    ///< The files that its broker knows of, in `file_sets`.
  std::uint32_t sites = 0;  ///< Those that accept it, in `site_sets`.
};

struct DataLayout {
  std::vector<DataFile> files;
  std::vector<StorePlan> stores;
  std::vector<std::vector<FileId>> file_sets;  ///< Each in order and without repeats.
  std::vector<std::vector<StoreId>> site_sets;
  std::vector<JobFiles> jobs;
};

enum class ReplicaChange : std::uint8_t {
  reserved,  ///< Room was taken for a copy.
  stored,    ///< The copy is whole.
  deleted,
  pinned,  ///< By a job, or for a transfer.
  unpinned,
};

struct ReplicaEvent {
  Time time;
  StoreId store;
  FileId file;
  ReplicaChange change;
};

enum class MovePurpose : std::uint8_t { copy, push, read, write, update };

/// What a transfer was for.
struct FileMove {
  FileId file;
  StoreId from;
  StoreId to;
  MovePurpose purpose;
};

/// A job had a file at its disposal from then on.
struct FileUse {
  Time time;
  Row job;
  FileId file;
  StoreId store;  ///< Whose copy it used.
  bool is_write;
};

/// What happened to the files in a run, each list in order of time.
struct DataLog {
  std::vector<ReplicaEvent> events;
  std::vector<FileUse> uses;
  std::vector<FileMove> moves;
  std::vector<Transfer> transfers;  ///< One for each move.
};

}  // namespace gridwright
