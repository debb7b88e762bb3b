#include <gridwright/program.hpp>

#include "command.hpp"
#include "executor_options.hpp"
#include "exit_status.hpp"

namespace gridwright {

std::unique_ptr<Executor> cli::make_executor(std::size_t threads) { return std::make_unique<ThreadExecutor>(threads); }

int run_program(int argc, char** argv, const Extensions& extensions) {
  return cli::exit_status_of([&] { cli::run_command_line(cli::all_commands(), argc, argv, extensions.declaration()); });
}

}  // namespace gridwright
