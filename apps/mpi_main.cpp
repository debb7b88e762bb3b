#include <algorithm>
#include <cstdio>

#include <gridwright/core/text.hpp>
#include <gridwright/search/mpi_executor.hpp>

#include "command.hpp"
#include "executor_options.hpp"
#include "exit_status.hpp"

namespace gridwright::cli {
namespace {

/// The leader runs any other command alone.
constexpr std::string_view shared_commands = "place sweep tune";

void run_rank(bool is_leader, int argc, char** argv) {
  if (!is_leader) {
    if (argc < 2 || !is_one_of(argv[1], shared_commands)) return;
    for (std::FILE* stream : {stdout, stderr}) {
      if (std::freopen("/dev/null", "w", stream) == nullptr) throw std::runtime_error("cannot open /dev/null");
    }
  }
  run_command_line(all_commands(), argc, argv);
}

}  // namespace

std::unique_ptr<Executor> make_executor(std::size_t threads) {
  return make_mpi_executor(std::max<std::size_t>(threads, 1));
}

}  // namespace gridwright::cli

int main(int argc, char** argv) {
  using namespace gridwright;
  return cli::exit_status_of(
      [&] { run_on_ranks(argc, argv, [&](bool is_leader) { cli::run_rank(is_leader, argc, argv); }); });
}
