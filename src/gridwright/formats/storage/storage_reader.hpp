#pragma once

#include <map>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/storage/storage.hpp>

// Cinder's replies, and requests for volumes. Each reader adds to a Storage, and throws InputError.
namespace gridwright {

/// For the pools that do not say.
struct PoolDefaults {
  double ratio = 20;
  double iops = 0;
  double throughput = 0;
};

/// A pool in the default zone, from its capabilities. Throws InputError with the cause.
StoragePool pool_of(std::string name, Datum capabilities, const PoolDefaults& defaults);

/// The reply of `get_pools?detail=True`.
void read_pools(Input& input, const PoolDefaults& defaults, Storage& storage);

/// From back end, pool or host to zone: an object of back ends and zones, or `openstack volume service list -f json`.
std::map<std::string, std::string, std::less<>> read_backend_zones(Input& input, std::vector<std::string>& notices);

/// Gives the pools those zones.
void read_zones(Input& input, Storage& storage, std::vector<std::string>& notices);

/// An object of names and extra specs, the reply of `types`, or `openstack volume type list --long -f json`.
/// Fills in the types that volumes have named, and returns the names of all.
std::vector<std::string> read_volume_types(Input& input, Storage& storage);

class TableFields;

const TableFields& volume_fields();

/// What a file of volumes holds beyond them.
struct VolumeFile {
  bool has_times = false;
  std::vector<Place> type_places;  ///< Where each type was first named.
};

/// CSV, `openstack volume list -f json`, or the reply of `volumes/detail`. Without pools, none is on one. Each type
/// that it names is added without extra specs. An arrival that is not given is the earliest that is.
VolumeFile read_volumes(Input& input, const ReadOptions& options, Storage& storage, std::vector<std::string>& notices);

}  // namespace gridwright
