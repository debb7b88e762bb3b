#pragma once

#include <gridwright/model/storage/volume_rules.hpp>
#include <gridwright/place/place.hpp>
#include <gridwright/storage/pool_ledger.hpp>

namespace gridwright {

struct Migration {
  VolumeId volume = 0;
  PoolId from = 0;
  PoolId to = 0;
};

struct Consolidation {
  std::vector<Migration> migrations;  ///< Each passes the filters when its turn comes.
  std::vector<PoolId> emptied;

  /// The objective is the pools that stay in use. No plan that opens no pool leaves fewer than the bound.
  Outcome outcome;
};

/// Empties as many pools as it can into the others that are in use, and of such plans keeps the shortest. Only their
/// volumes move, and each once. A pool stays if it holds volumes that are not listed, or that `same_host` ties.
/// An evaluation is one set of pools, whose volumes are packed by `method`.
Consolidation consolidate(const Storage& storage, const VolumeRules& rules, Method method,
                          const PlaceSettings& settings);

}  // namespace gridwright
