#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/model/storage/storage.hpp>

namespace gridwright {

struct StorageSetup {
  Storage storage;
  bool has_times = false;
  std::vector<std::string> inputs;  ///< The files read.
};

/// The pools, and the volumes of any file. `options` are Cinder's. The type and zone of today's volumes matter only
/// if they `may_move`. Throws InputError.
StorageSetup read_storage(const Scope& scenario, const Scope& options, bool may_move,
                          std::vector<std::string>& notices);

/// Says if volumes ask for IOPS or throughput and it is not known what some pool has left.
void note_unknown_promises(const Storage& storage, std::vector<std::string>& notices);

}  // namespace gridwright
