#pragma once

#include <string_view>

#include <gridwright/study/sweep/outcome.hpp>

#include "command.hpp"
#include "progress_line.hpp"

// What `sweep` and `tune` have in common.
namespace gridwright::cli {

inline constexpr Option audit_runs_option{"audit", "", "Check every run with an independent checker"};

/// Prints notices, shows progress in some unit on a line that must outlive it, and stops at Ctrl-C.
Watch terminal_watch(ProgressLine& line, std::string_view unit);

/// Otherwise each run gives its memory back to the system, and the next pays to fault it in.
void keep_memory_between_runs();

}  // namespace gridwright::cli
