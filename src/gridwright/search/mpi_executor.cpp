#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include <mpi.h>

#include <gridwright/core/error.hpp>
#include <gridwright/search/mpi_executor.hpp>

namespace gridwright {
namespace {

/// MPI's own waits spin, and would take a core from the workers.
constexpr std::chrono::microseconds poll_interval{500};

enum class Tag : std::uint8_t { request, reply, input_error, other_error, end };

struct Message {
  Tag tag = Tag::end;
  Bytes bytes;
  int rank = 0;  ///< The sender.

  [[nodiscard]] bool is_fault() const { return tag == Tag::input_error || tag == Tag::other_error; }

  [[noreturn]] void raise() const {
    const std::string text = rank == 0 ? bytes : fmt::format("on rank {}: {}", rank, bytes);
    if (tag == Tag::input_error) throw InputError("{}", text);
    throw std::runtime_error(text);
  }
};

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

/// What `step` returns as a reply, or what it throws as a fault.
Message outcome_of(const std::function<Bytes()>& step) {
  try {
    return {Tag::reply, step()};
  } catch (const InputError& fault) {
    return {Tag::input_error, fault.what()};
  } catch (const std::exception& fault) {
    return {Tag::other_error, fault.what()};
  }
}

Bytes broadcast(Bytes bytes, int from) {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, from, MPI_COMM_WORLD);
  bytes.resize(size);
  MPI_Bcast(bytes.data(), static_cast<int>(size), MPI_BYTE, from, MPI_COMM_WORLD);
  return bytes;
}

/// Every rank says whether it goes on (`request`), has ended or has failed. All get the first fault, else any end.
Message roll_call(const Message& own) {
  const int count = rank_count();
  const int claim = own.is_fault() ? own_rank() : count + (own.tag == Tag::request ? 1 : 0);
  int least = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&claim, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
  while (!is_complete(request)) std::this_thread::sleep_for(poll_interval);
  if (least >= count) return {least == count ? Tag::end : Tag::request};
  const Bytes fault = broadcast(pack(own.tag, own.bytes), least);
  Message first{.rank = least};
  Unpacker(fault).into(first.tag, first.bytes);
  return first;
}

/// Unwinds a rank whose fellows have left. No std::exception, so that no handler on the way takes it for a fault.
struct Dismissal {
  Message cause;
};

void meet() {
  Message answer = roll_call({Tag::request});
  if (answer.tag != Tag::request) throw Dismissal{std::move(answer)};
}

/// One rank's messages during a run: those of other ranks, and the replies of its own threads.
class Mailbox {
 public:
  Mailbox(ThreadExecutor& threads, const Tasks& tasks) : threads_(threads), tasks_(tasks) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
  }

  void send(int rank, Tag tag, Bytes bytes) {
    Sending& sending = sendings_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, rank, static_cast<int>(tag),
              MPI_COMM_WORLD, &sending.request);
  }

  void work_on(Bytes request) {
    threads_.post([this, bytes = std::move(request)] {
      Message reply = outcome_of([&] { return tasks_.work(bytes); });
      const std::scoped_lock lock(mutex_);
      replies_.push_back(std::move(reply));
      has_reply_.notify_one();
    });
  }

  Message receive() {
    for (;;) {
      sendings_.remove_if([](Sending& sending) { return is_complete(sending.request); });
      if (std::optional<Message> message = from_other_rank()) return std::move(*message);
      std::unique_lock lock(mutex_);
      if (!has_reply_.wait_for(lock, poll_interval, [this] { return !replies_.empty(); })) continue;
      Message reply = std::move(replies_.front());
      replies_.pop_front();
      return reply;
    }
  }

 private:
  struct Sending {
    Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static std::optional<Message> from_other_rank() {
    int found = 0;
    MPI_Status status;
    // The first probe may only move an arrival to where the second finds it.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
    }
    if (found == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{static_cast<Tag>(status.MPI_TAG), Bytes(size, 0), status.MPI_SOURCE};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.rank, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  ThreadExecutor& threads_;
  const Tasks& tasks_;
  std::list<Sending> sendings_;
  std::mutex mutex_;
  std::condition_variable has_reply_;
  std::deque<Message> replies_;
};

/// On every rank the calling thread only passes messages, and the others work.
class MpiExecutor : public Executor {
 public:
  explicit MpiExecutor(std::size_t threads) : threads_per_rank_(threads), threads_(threads + 1) {}

  void run(const Tasks& tasks) override {
    meet();
    Mailbox mailbox(threads_, tasks);
    is_leader() ? lead(mailbox, tasks) : follow(mailbox);
  }

  [[nodiscard]] std::size_t workers() const override { return threads_per_rank_ * ranks_; }
  [[nodiscard]] bool is_leader() const override { return rank_ == 0; }
  Executor& local() override { return threads_; }

  Bytes share(Bytes bytes) override {
    meet();
    return broadcast(std::move(bytes), 0);
  }

 private:
  void lead(Mailbox& mailbox, const Tasks& tasks) const {
    // Each thread has a task in hand and one in store, so that it never waits for a message.
    const std::size_t most_held = 2 * threads_per_rank_;
    std::vector<std::size_t> held(ranks_);
    std::exception_ptr fault;
    const auto guarded = [&](const auto& step) {
      try {
        step();
      } catch (...) {
        if (!fault) fault = std::current_exception();
      }
    };
    const auto hand_out = [&] {
      while (!fault) {
        const auto idlest = std::ranges::min_element(held);
        std::optional<Bytes> request = *idlest < most_held ? tasks.next() : std::nullopt;
        if (!request) return;
        ++*idlest;
        const auto rank = static_cast<int>(idlest - held.begin());
        rank == 0 ? mailbox.work_on(std::move(*request)) : mailbox.send(rank, Tag::request, std::move(*request));
      }
    };
    for (guarded(hand_out); std::ranges::max(held) > 0; guarded(hand_out)) {
      const Message reply = mailbox.receive();
      --held[reply.rank];
      guarded([&] { reply.is_fault() ? reply.raise() : tasks.done(reply.bytes); });
    }
    for (int rank = 1; rank < ranks_; ++rank) mailbox.send(rank, Tag::end, {});
    if (fault) std::rethrow_exception(fault);
  }

  static void follow(Mailbox& mailbox) {
    for (Message message = mailbox.receive(); message.tag != Tag::end; message = mailbox.receive()) {
      if (message.tag == Tag::request) {
        mailbox.work_on(std::move(message.bytes));
      } else {
        mailbox.send(0, message.tag, std::move(message.bytes));
      }
    }
  }

  int rank_ = own_rank();
  int ranks_ = rank_count();
  std::size_t threads_per_rank_;
  ThreadExecutor threads_;
};

}  // namespace

void run_on_ranks(int& argc, char**& argv, const std::function<void(bool)>& program) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool is_leader = own_rank() == 0;
  Message last;
  try {
    last = roll_call(outcome_of([&] {
      program(is_leader);
      return Bytes();
    }));
  } catch (const Dismissal& dismissal) {
    last = dismissal.cause;
    if (!last.is_fault()) last = {Tag::other_error, "a rank ended early; do all ranks see the same files?"};
  }
  MPI_Finalize();
  if (is_leader && last.is_fault()) last.raise();
}

std::unique_ptr<Executor> make_mpi_executor(std::size_t threads) { return std::make_unique<MpiExecutor>(threads); }

}  // namespace gridwright
