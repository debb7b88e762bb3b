#include <gridwright/model/storage/storage.hpp>

namespace gridwright {

std::string Storage::id_of(VolumeId volume) const {
  return volume + 1U < ids.size() ? std::string(ids[volume + 1]) : std::to_string(volume);
}

std::vector<VolumeId> Storage::requests() const {
  std::vector<VolumeId> found;
  for (VolumeId volume = 0; volume < std::ssize(volumes); ++volume) {
    if (volumes[volume].pool == unplaced) found.push_back(volume);
  }
  return found;
}

std::vector<Stay> todays_stays(const Storage& storage) {
  std::vector<Stay> stays;
  for (VolumeId volume = 0; volume < std::ssize(storage.volumes); ++volume) {
    if (storage.volumes[volume].pool != unplaced) stays.push_back({volume, storage.volumes[volume].pool});
  }
  return stays;
}

}  // namespace gridwright
