#pragma once

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>

namespace gridwright {

/// The iteration of Maui and Moab.
PolicyFactory maui_policy(maui::Rules rules);

}  // namespace gridwright
