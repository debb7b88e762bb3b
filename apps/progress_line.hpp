#pragma once

#include <string_view>

#include <gridwright/search/deadline.hpp>

namespace gridwright::cli {

/// One line on standard error if that is a terminal, rewritten ten times a second and wiped at the end.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  [[nodiscard]] bool is_due() const { return is_terminal_ && clock_.elapsed() >= shown_at_ + 0.1; }
  void show(std::string_view text);
  void wipe();

 private:
  bool is_terminal_;
  bool is_shown_ = false;
  Deadline clock_;
  Seconds shown_at_ = 0;
};

}  // namespace gridwright::cli
