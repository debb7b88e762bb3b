#pragma once

#include <string_view>

#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

// The Standard Workload Format of the Parallel Workloads Archive.
namespace gridwright {

bool is_swf(std::string_view head, const ReadOptions& options);
Log read_swf(Input& input, const ReadOptions& options);

}  // namespace gridwright
