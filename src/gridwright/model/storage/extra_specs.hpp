#pragma once

#include <gridwright/model/storage/storage.hpp>

namespace gridwright {

/// Whether a pool has every capability that a type asks for, by the rules of Cinder's CapabilitiesFilter.
bool has_capabilities(const StoragePool& pool, const VolumeType& type);

}  // namespace gridwright
