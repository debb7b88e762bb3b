#pragma once

#include <span>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/placement.hpp>
#include <gridwright/model/storage/storage.hpp>
#include <gridwright/model/storage/volume_rules.hpp>

// Checkers of packings that share no logic with the methods that find them.
namespace gridwright {

/// No bin holds more than its room, or an item that it may not, and as many are used as claimed.
Faults audit_packing(const Packing& problem, const Placement& placement);

/// Whenever a volume comes to a pool, it is on no other, has arrived, and breaks none of the rules. The stays are
/// today's and then the others in the order decided, which serves for one batch, a simulation, or migrations.
Faults audit_volumes(const Storage& storage, const VolumeRules& rules, std::span<const Stay> stays);

}  // namespace gridwright
