#pragma once

#include <gridwright/study/model.hpp>
#include <gridwright/study/volumes/volume_settings.hpp>

namespace gridwright {

/// Volumes that come and go, under each of the scenario's schedulers.
std::unique_ptr<Model> make_volume_model(Settings& settings, Log files);

}  // namespace gridwright
