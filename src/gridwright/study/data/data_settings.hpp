#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/grid/data/data_rules.hpp>

namespace gridwright {

Setting data_setting();

DataRules read_data_rules(const Scope& data);

}  // namespace gridwright
