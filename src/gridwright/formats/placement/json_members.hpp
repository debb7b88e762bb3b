#pragma once

#include <functional>
#include <string_view>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/input.hpp>

namespace gridwright {

using TakeMember = std::function<void(std::string_view key, const Datum& value)>;

/// Like `read_large_json`, but if the document is an object, its members go to `take` and the result is null. A Datum
/// is slow to hold very many keys.
Datum read_json_members(Input& input, const TakeMember& take);

}  // namespace gridwright
