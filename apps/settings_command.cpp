#include <gridwright/study/scenario.hpp>

#include "command.hpp"
#include "printing.hpp"

namespace gridwright::cli {
namespace {

void list_settings(const Arguments& arguments) {
  print(
      "# Settings\n\nThe keys of a scenario file and of `--set`, as `gridwright settings` prints them. `NAME` is an\n"
      "entry's `name`, by default its position from 0. Durations, sizes and rates take [units](scenarios.md#--set).\n"
      "Bounds of 10<sup>12</sup> or more are not shown.\n");
  print(settings_reference(*arguments.declaration));
}

}  // namespace

Command settings_command() {
  return {.name = "settings",
          .summary = "List every setting, with its default and meaning",
          .example = "gridwright settings",
          .run = list_settings};
}

}  // namespace gridwright::cli
