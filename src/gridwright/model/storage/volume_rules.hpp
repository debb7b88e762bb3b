#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gridwright {

/// In the order in which they are applied. All but the last are Cinder's.
enum class VolumeFilter : std::uint8_t { zone, capacity, capabilities, same_backend, different_backend, guarantee };

inline constexpr auto volume_filter_names =
    std::to_array<std::string_view>({"AvailabilityZoneFilter", "CapacityFilter", "CapabilitiesFilter",
                                     "SameBackendFilter", "DifferentBackendFilter", "GuaranteeFilter"});

constexpr std::string_view name_of(VolumeFilter filter) {
  return volume_filter_names[static_cast<std::size_t>(filter)];
}

enum class Weigher : std::uint8_t { capacity, allocated, volume_number, chance };

inline constexpr auto weigher_names = std::to_array<std::string_view>(
    {"CapacityWeigher", "AllocatedCapacityWeigher", "VolumeNumberWeigher", "ChanceWeigher"});

/// Which pools a volume may go to, and which of them Cinder prefers.
struct VolumeRules {
  struct Weighing {
    Weigher weigher = Weigher::capacity;
    double multiplier = 1;
  };

  std::array<bool, volume_filter_names.size()> filters{true, true, true, true, true, true};

  /// Whether `different_host` also binds the volume that it names. In Cinder it does not.
  bool is_mutual = true;

  std::vector<Weighing> weighings{1};
  bool is_stochastic = false;  ///< A pool is drawn in proportion to its weight.

  [[nodiscard]] bool has(VolumeFilter filter) const { return filters[static_cast<std::size_t>(filter)]; }
  void set(VolumeFilter filter, bool is_on) { filters[static_cast<std::size_t>(filter)] = is_on; }
};

}  // namespace gridwright
