#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

#include <gridwright/core/datum.hpp>

// Each check and each run has a process of its own. So any model can be cancelled at once, also while its files are
// being read, and one that runs out of memory does not take the modeller with it.
namespace gridwright::ui {

/// The argument at which this program must call `work`.
inline constexpr std::string_view worker_role = "work";

/// A worker sends any number of `progress`, each file of a result under its name, and lastly `outcome`.
struct WorkerMessage {
  std::string name;
  std::string text;

  [[nodiscard]] Datum json() const;
};

class Worker {
 public:
  /// The task has a `scenario`, and `run` if that is to be more than checked.
  explicit Worker(const Datum& task);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Waits for the next message; none once the process has ended.
  std::optional<WorkerMessage> receive();

  /// From any thread.
  void stop() const;

 private:
  pid_t process_ = 0;
  std::FILE* messages_ = nullptr;
};

/// Does the task on standard input, and sends its messages to standard output.
void work();

}  // namespace gridwright::ui
