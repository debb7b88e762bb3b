#pragma once

#include <gridwright/study/model.hpp>

namespace gridwright::balancing {

/// The table `balancing`.
Setting declare_settings();

/// The model that it selects. Throws InputError.
std::unique_ptr<Model> make_balancing_model(Settings& settings, Log files);

}  // namespace gridwright::balancing
