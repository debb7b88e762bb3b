#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include <unistd.h>

#include <gridwright/formats/held_signals.hpp>

namespace gridwright {
namespace {

constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

// A signal mask would leave the other threads open, so the process's handlers are exchanged.
std::mutex exchanging;
int holders = 0;
std::array<struct sigaction, signals.size()> usual;
std::array<std::atomic<bool>, NSIG> has_arrived;

}  // namespace

HeldSignals::HeldSignals() {
  const std::scoped_lock lock(exchanging);
  if (holders++ > 0) return;
  struct sigaction noting{};
  noting.sa_handler = [](int signal) { has_arrived[signal] = true; };
  noting.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &noting, &usual[i]);
}

HeldSignals::~HeldSignals() {
  const std::scoped_lock lock(exchanging);
  if (--holders > 0) return;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &usual[i], nullptr);
    if (has_arrived[signals[i]].exchange(false)) kill(getpid(), signals[i]);
  }
}

}  // namespace gridwright
