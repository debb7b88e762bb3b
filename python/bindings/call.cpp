#include "call.hpp"

#include <csignal>
#include <optional>

namespace gridwright::python {
namespace {

using Flag = std::atomic<bool>;

/// Python only notes a signal, and acts on it when its main thread next runs Python code. While this lives, Ctrl-C also
/// raises a flag.
class CtrlC {
 public:
  explicit CtrlC(Flag& flag) {
    struct sigaction ours{};
    sigaction(SIGINT, nullptr, &pythons);
    ours = pythons;
    ours.sa_handler = [](int signal) {
      pythons.sa_handler(signal);
      if (Flag* raised = listener.load()) *raised = true;
    };
    listener = &flag;
    sigaction(SIGINT, &ours, nullptr);
  }
  CtrlC(const CtrlC&) = delete;
  CtrlC& operator=(const CtrlC&) = delete;
  ~CtrlC() {
    sigaction(SIGINT, &pythons, nullptr);
    listener = nullptr;
  }

  /// Whether Ctrl-C would raise KeyboardInterrupt in this thread. A program that handles it itself is left to do so.
  static bool is_wanted() {
    struct sigaction present{};
    sigaction(SIGINT, nullptr, &present);
    if (listener != nullptr || present.sa_handler == SIG_DFL || present.sa_handler == SIG_IGN ||
        (present.sa_flags & SA_SIGINFO) != 0)
      return false;
    const py::module_ signal = py::module_::import("signal");
    const py::module_ threading = py::module_::import("threading");
    return threading.attr("current_thread")().is(threading.attr("main_thread")()) &&
           signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"));
  }

 private:
  static inline struct sigaction pythons{};
  static inline std::atomic<Flag*> listener;
};

}  // namespace

void run_released(const std::function<void(const Flag&)>& work) {
  Call call;
  std::optional<CtrlC> ctrl_c;
  if (CtrlC::is_wanted()) ctrl_c.emplace(call);
  std::exception_ptr fault;
  try {
    const py::gil_scoped_release released;
    const Interruptible heeding(&call);
    work(call);
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): its cause is raised below
  } catch (const std::exception&) {
    fault = std::current_exception();
  }
  if (call.fault) std::rethrow_exception(call.fault);
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (call) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw py::error_already_set();
  }
  if (fault) std::rethrow_exception(fault);
}

Call& Call::current() {
  if (Interruptible::flag() == nullptr) throw std::logic_error("Python was called back outside a call");
  return const_cast<Call&>(static_cast<const Call&>(*Interruptible::flag()));
}

void Call::abandon() {
  if (!fault) fault = std::current_exception();
  store(true);
  throw Interrupted();
}

}  // namespace gridwright::python
