#include "progress_line.hpp"

#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace gridwright::cli {

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(std::string_view text) {
  shown_at_ = clock_.elapsed();
  is_shown_ = true;
  fmt::print(stderr, "\r\x1b[K{}", text);
}

void ProgressLine::wipe() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace gridwright::cli
