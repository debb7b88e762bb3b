#pragma once

#include <string_view>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

// Batsim's workloads in JSON, of versions 4 and 5, whose profiles are delays or sequences of them.
namespace gridwright {

bool is_batsim(std::string_view head);
Log read_batsim(Input& input, const ReadOptions& options);

}  // namespace gridwright
