#include "executor_options.hpp"

#include <csignal>

namespace gridwright::cli {

std::unique_ptr<Executor> executor_of(const Arguments& arguments) { return make_executor(threads_of(arguments)); }

const std::atomic<bool>& catch_interruption() {
  static std::atomic<bool> interrupted;
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupted;
}

}  // namespace gridwright::cli
