#pragma once

#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

Setting broker_setting();
Setting information_setting();
InformationRules read_information(const Scope& settings);

/// The broker's settings for each of the setup's users, with any of the user's own.
std::vector<Scope> brokers_by_user(const Scope& scenario, const Names& users);

/// Gives each user who has jobs an experiment, and sets up the information service.
void read_brokers(const Scope& scenario, const JobTable& jobs, GridSetup& setup);

/// The names in a registry, as the choices of a setting.
template <class Kinds>
std::vector<std::string_view> names_in(const Kinds& kinds) {
  std::vector<std::string_view> names;
  names.reserve(kinds.size());
  for (const auto& kind : kinds) names.push_back(kind.name);
  return names;
}

}  // namespace gridwright
