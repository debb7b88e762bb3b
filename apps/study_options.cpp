#include "study_options.hpp"

#include <cmath>

#include <malloc.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

#include "executor_options.hpp"
#include "printing.hpp"

namespace gridwright::cli {

void keep_memory_between_runs() {
  constexpr int mebibytes = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 * mebibytes);
  mallopt(M_TRIM_THRESHOLD, 64 * mebibytes);
}

Watch terminal_watch(ProgressLine& line, std::string_view unit) {
  const auto on_notice = [&line](const std::string& notice) {
    line.wipe();
    print_notices({&notice, 1});
  };
  const auto on_progress = [&line, unit](const Progress& now) {
    if (!line.is_due()) return;
    const std::string done = format_number(static_cast<double>(now.done));
    line.show(fmt::format("{}, {} left",
                          now.total > 0 ? done + " of " + format_count(now.total, unit) : format_count(now.done, unit),
                          format_duration(std::ceil(now.left))));
  };
  return {on_notice, on_progress, &catch_interruption()};
}

}  // namespace gridwright::cli
