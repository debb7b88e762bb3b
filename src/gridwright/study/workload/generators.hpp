#pragma once

#include <cstdint>

#include <gridwright/core/scope.hpp>
#include <gridwright/model/log.hpp>

namespace gridwright {

Setting generator_setting();

/// Adds one generator's jobs to a log. Each quantity has a random stream of its own, so changing how one is drawn
/// leaves the others as they were.
void generate_jobs(const Scope& generator, std::uint64_t seed, Log& log);

}  // namespace gridwright
