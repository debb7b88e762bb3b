#include "executor_options.hpp"

#include <csignal>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright::cli {

std::unique_ptr<Executor> executor_of(const Arguments& arguments) {
  constexpr std::size_t most_threads = 1024;
  return make_executor(count_option(arguments, threads_option.name, 0, 1, most_threads));
}

std::size_t count_option(const Arguments& arguments, std::string_view option, std::size_t otherwise, std::size_t least,
                         std::size_t most) {
  const std::optional<std::string> typed = arguments.value(option);
  if (!typed) return otherwise;
  const std::int64_t count = parse_integer(*typed).value_or(-1);
  if (std::cmp_less(count, least)) {
    throw InputError("--{}: expected a whole number of at least {}, not {}", option, least, quote(*typed));
  }
  if (std::cmp_greater(count, most)) throw InputError("--{}: the most is {}, not {}", option, most, quote(*typed));
  return count;
}

const std::atomic<bool>& catch_interruption() {
  static std::atomic<bool> interrupted;
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupted;
}

}  // namespace gridwright::cli
