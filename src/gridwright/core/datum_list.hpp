#pragma once

#include <functional>

#include <gridwright/core/datum.hpp>

namespace gridwright {

template <class Items, class Convert = std::identity>
Datum list_of(const Items& items, Convert convert = {}) {
  Datum list = Datum::list();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace gridwright
