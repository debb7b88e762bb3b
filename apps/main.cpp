#include "command.hpp"
#include "executor_options.hpp"
#include "exit_status.hpp"

namespace gridwright::cli {

std::unique_ptr<Executor> make_executor(std::size_t threads) { return std::make_unique<ThreadExecutor>(threads); }

}  // namespace gridwright::cli

int main(int argc, char** argv) {
  using namespace gridwright::cli;
  return exit_status_of([&] { run_command_line(all_commands(), argc, argv); });
}
