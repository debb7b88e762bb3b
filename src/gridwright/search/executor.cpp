#include <deque>
#include <map>

#include <gridwright/search/executor.hpp>

namespace gridwright {

void SerialExecutor::run(const Tasks& tasks) {
  while (const std::optional<Bytes> request = tasks.next()) tasks.done(tasks.work(*request));
}

void run_in_order(Executor& executor, const OrderedTasks& tasks) {
  std::deque<Bytes> ready;
  std::map<std::size_t, Bytes> early;
  std::size_t requested = 0;
  std::size_t taken = 0;
  bool has_more = true;
  bool is_over = false;

  const auto fill_window = [&] {
    while (has_more && requested < taken + tasks.window) {
      const std::optional<Bytes> request = tasks.request(requested);
      has_more = request.has_value();
      if (request) ready.push_back(pack(requested++) + *request);
    }
  };
  const auto next = [&]() -> std::optional<Bytes> {
    if (requested == 0) fill_window();
    if (is_over || ready.empty()) return std::nullopt;
    Bytes request = std::move(ready.front());
    ready.pop_front();
    return request;
  };
  const auto work = [&](const Bytes& request) {
    Unpacker message(request);
    const Bytes number = pack(message.take<std::size_t>());
    return number + tasks.work(message.rest());
  };
  const auto done = [&](const Bytes& reply) {
    Unpacker message(reply);
    const auto number = message.take<std::size_t>();
    early.emplace(number, message.rest());
    while (!is_over && early.contains(taken)) {
      is_over = !tasks.take(taken, early.extract(taken).mapped());
      ++taken;
      if (!is_over) fill_window();
    }
  };
  executor.run({next, work, done});
}

}  // namespace gridwright
