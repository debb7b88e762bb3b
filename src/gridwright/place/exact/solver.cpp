#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>

#include <dlfcn.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gridwright/place/exact/solver.hpp>

namespace gridwright {
namespace {

/// The program or the shared library that this code is part of.
std::filesystem::path own_file() {
  Dl_info symbol;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_file), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return *object->l_name != 0 ? object->l_name : std::filesystem::read_symlink("/proc/self/exe");
}

/// The running solver, whose standard input is a socket to us.
class SolverProcess {
 public:
  SolverProcess() {
    std::string path = own_file().replace_filename("gridwright-cbc");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot open a socket to the solver");
    }
    socket = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    const std::array<char*, 2> arguments{path.data(), nullptr};
    const int fault = posix_spawn(&id_, path.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (fault == 0) return;
    close(socket);
    throw std::system_error(fault, std::generic_category(), "cannot start " + path);
  }
  SolverProcess(const SolverProcess&) = delete;
  SolverProcess& operator=(const SolverProcess&) = delete;
  ~SolverProcess() {
    kill(id_, SIGKILL);
    close(socket);
    waitpid(id_, nullptr, 0);
  }

  /// False if the deadline passes first.
  [[nodiscard]] bool await_message(const Deadline& deadline) const {
    constexpr double longest_wait = 0.05;
    pollfd watched{socket, POLLIN, 0};
    while (!deadline.passed()) {
      if (poll(&watched, 1, 1 + static_cast<int>(1000 * std::min(deadline.left(), longest_wait))) > 0) return true;
    }
    return false;
  }

  int socket;

 private:
  pid_t id_ = 0;
};

bool receive_exactly(int socket, Bytes& bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = recv(socket, bytes.data() + done, bytes.size() - done, 0);
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

bool send_message(int socket, const Bytes& message) {
  const Bytes framed = pack(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0) return false;
    rest.remove_prefix(count);
  }
  return true;
}

std::optional<Bytes> receive_message(int socket) {
  Bytes bytes(sizeof(std::size_t), 0);
  if (!receive_exactly(socket, bytes)) return std::nullopt;
  bytes.resize(Unpacker(bytes).take<std::size_t>());
  return receive_exactly(socket, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

SolverReport solve_programme(const Programme& programme, const SolverLimits& limits, const Deadline& deadline,
                             const std::function<void(const SolverReport&)>& on_report) {
  SolverReport last;
  if (deadline.passed()) return last;
  const SolverProcess solver;
  send_message(solver.socket, pack(limits, programme.costs, programme.binaries, programme.terms, programme.first_term,
                                   programme.senses, programme.sides));
  for (bool is_last = false; !is_last && solver.await_message(deadline);) {
    const std::optional<Bytes> message = receive_message(solver.socket);
    if (!message && deadline.passed()) break;
    if (!message) throw std::runtime_error("the solver CBC failed on this problem; use the default method");
    SolverReport report;
    Unpacker(*message).into(is_last, report.is_complete, report.bound, report.nodes, report.values);
    if (on_report) on_report(report);
    if (report.values.empty()) report.values = std::move(last.values);
    last = std::move(report);
  }
  return last;
}

}  // namespace gridwright
