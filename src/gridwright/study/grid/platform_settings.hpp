#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/study/file_cache.hpp>

namespace gridwright {

Setting platform_setting();

/// Null if the scenario has none. Throws InputError.
std::shared_ptr<const Platform> read_platform(const Scope& scenario, std::vector<std::string>& notices,
                                              FileCache* cache = nullptr);

/// The node that a setting names.
Endpoint read_node(const Scope& table, std::string_view name, const Platform& platform);

}  // namespace gridwright
