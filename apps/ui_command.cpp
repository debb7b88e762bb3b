#include <array>
#include <filesystem>
#include <system_error>

#include <unistd.h>

#include <gridwright/core/error.hpp>

#include "command.hpp"

namespace gridwright::cli {
namespace {

void start_modeller(const Arguments& arguments) {
  if (arguments.inputs.size() > 1) throw InputError("ui opens one file, not {}", arguments.inputs.size());
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("gridwright-ui");
  std::string role = "serve";
  std::string file = arguments.inputs.empty() ? "" : arguments.inputs.front();
  const std::array<char*, 4> words{program.data(), role.data(), file.data(), nullptr};
  execv(program.c_str(), words.data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + program);
}

}  // namespace

Command ui_command() {
  return {.name = "ui",
          .summary = "Build, run and compare scenarios in a browser",
          .inputs = "[SCENARIO]",
          .inputs_help = "A scenario or a log to start from, in or under the current folder",
          .example = "gridwright ui examples/grid/tutorial.toml",
          .run = start_modeller};
}

}  // namespace gridwright::cli
