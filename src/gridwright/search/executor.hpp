#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include <gridwright/search/bytes.hpp>

namespace gridwright {

/// Independent pieces of work. `next` and `done` are called on the leader, never two at a time.
struct Tasks {
  /// A request, or nothing if none is ready. The run ends when none is ready and none is under way.
  std::function<std::optional<Bytes>()> next;

  /// Turns a request into its reply, on any thread of any rank.
  std::function<Bytes(const Bytes&)> work;

  /// Takes each reply as soon as it is finished, in any order.
  std::function<void(const Bytes&)> done;
};

/// Hands out tasks on demand, to threads or to MPI ranks. Under MPI every rank runs the same code on the same input,
/// so all of them call `run` and `share` in the same order; only the leader may write files.
class Executor {
 public:
  virtual ~Executor() = default;

  /// The first exception from any step is thrown on the leader, once the tasks under way have ended.
  virtual void run(const Tasks& tasks) = 0;

  /// How many tasks can run at once.
  [[nodiscard]] virtual std::size_t workers() const = 0;

  [[nodiscard]] virtual bool is_leader() const { return true; }

  /// The leader's bytes, on every rank.
  virtual Bytes share(Bytes bytes) { return bytes; }

  /// The threads of this process, to which a task may hand tasks of its own.
  virtual Executor& local() { return *this; }
};

/// Runs each task on the calling thread.
class SerialExecutor : public Executor {
 public:
  void run(const Tasks& tasks) override;
  [[nodiscard]] std::size_t workers() const override { return 1; }
};

class ThreadExecutor : public Executor {
 public:
  /// 0 means a thread for each core. The thread that calls `run` is one of them.
  explicit ThreadExecutor(std::size_t threads = 0);
  ~ThreadExecutor() override;

  void run(const Tasks& tasks) override;
  [[nodiscard]] std::size_t workers() const override;

  /// Starts `work`, which must not throw, on one of the other threads, and returns at once.
  void post(std::function<void()> work);

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

/// Tasks that depend on earlier replies, and must still give the same result on any number of workers.
struct OrderedTasks {
  /// Request `k` is made just after reply `k - window` is taken, so at most this many are under way.
  std::size_t window = 1;

  /// Nothing ends the requests.
  std::function<std::optional<Bytes>(std::size_t)> request;
  std::function<Bytes(std::string_view)> work;

  /// Takes the replies in the order requested. False ends the run and drops the replies that are under way.
  std::function<bool(std::size_t, std::string_view)> take;
};

void run_in_order(Executor& executor, const OrderedTasks& tasks);

}  // namespace gridwright
