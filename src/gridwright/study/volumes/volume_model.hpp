#pragma once

#include <gridwright/study/model.hpp>
#include <gridwright/study/volumes/volume_settings.hpp>

namespace gridwright {

/// Volumes that come and go, under each of the scenario's schedulers.
std::unique_ptr<Model> make_volume_model(Settings& settings, Log files);

/// The pools, requests and schedulers of a model that `make_volume_model` made.
Datum describe_volume_model(const Model& model, const Scope& table);

}  // namespace gridwright
