#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/names.hpp>
#include <gridwright/core/time.hpp>
#include <gridwright/model/packing.hpp>

// Block storage as Cinder sees it. Sizes are GiB.
namespace gridwright {

using PoolId = std::int32_t;
using VolumeId = std::int32_t;

/// A capacity that a pool reports as `infinite` or `unknown`.
inline constexpr double unmeasured = std::numeric_limits<double>::infinity();

inline constexpr std::size_t most_pools = 1'000'000;

/// Cinder's zone of a back end, and its type of a volume, when nothing names another.
inline constexpr std::string_view default_zone = "nova";
inline constexpr std::string_view default_volume_type = "__DEFAULT__";

/// A pool as it reported itself. Its figures include the volumes that are on it today.
struct StoragePool {
  std::string name;
  NameId zone = 0;
  Datum capabilities;

  double total = 0;
  double free = 0;  ///< NaN if the pool reports null.
  double allocated = 0;
  double provisioned = 0;
  double reserved_percentage = 0;
  bool is_thin = false;
  double ratio = 1;  ///< Of over-subscription.

  double iops = 0;  ///< That it can promise; may be infinite.
  double throughput = 0;

  double unlisted_size = 0;  ///< What it has allocated beyond the volumes that the input lists.

  [[nodiscard]] bool is_measured() const { return total != unmeasured && free != unmeasured; }
  [[nodiscard]] bool holds_unlisted() const { return unlisted_size > 0; }
};

struct VolumeType {
  std::string name;
  std::vector<std::pair<std::string, std::string>> extra_specs;
  bool is_thick = false;
  std::vector<std::string> zones;  ///< If there are any, its volumes must be in one.
};

struct Volume {
  double size = 0;
  double iops = 0;
  double throughput = 0;
  Seconds arrival = 0;
  Seconds lifetime = forever;  ///< From when it is placed.
  std::uint32_t type = 0;
  NameId zone = 0;
  PoolId pool = unplaced;  ///< Where it is today. A volume without one is a request.
};

/// The scheduler hints of a volume.
struct Affinity {
  std::vector<VolumeId> same_host;
  std::vector<VolumeId> different_host;
};

struct Storage {
  std::vector<StoragePool> pools;
  Names zones;
  std::vector<VolumeType> types{1};  ///< The first is that of a volume without one.
  std::vector<Volume> volumes;
  Names ids;  ///< Of the volumes in order, from 1; none if they were generated.
  std::map<VolumeId, Affinity> hints;

  [[nodiscard]] bool is_thick(VolumeId volume) const { return types[volumes[volume].type].is_thick; }
  [[nodiscard]] std::string id_of(VolumeId volume) const;

  /// The volumes that are on no pool, in order.
  [[nodiscard]] std::vector<VolumeId> requests() const;
};

/// A volume's time on a pool.
struct Stay {
  VolumeId volume = 0;
  PoolId pool = 0;
  Seconds from = -forever;  ///< Today's volumes have always been there.
  Seconds until = forever;
};

/// A stay without end for each of today's volumes.
std::vector<Stay> todays_stays(const Storage& storage);

}  // namespace gridwright
