#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/step_trace.hpp>

namespace gridwright {

/// What a trace's values are, and so how they may be written.
enum class TraceKind : std::uint8_t { factor, share, bandwidth, latency };

/// Reads lines of `time value`, and SimGrid's `LOOPAFTER` and `PERIODICITY`. Throws InputError with the line.
std::shared_ptr<const StepTrace> read_trace(const std::string& path, TraceKind kind);
std::shared_ptr<const StepTrace> read_trace(Input& input, TraceKind kind);

}  // namespace gridwright
