// Counts the primes below twenty million on a virtual grid. A master hands ranges to whichever worker is free.
//
//     master_worker GRID [--measure RECORDING | --replay RECORDING]

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include <gridwright/study/actor_files.hpp>

using namespace gridwright;

namespace {

constexpr long limit = 20'000'000;
constexpr long range_length = 250'000;

struct Range {
  long first;
  long end;
};

std::vector<long> primes_in(Range range) {
  std::vector<bool> is_composite(range.end - range.first);
  for (long factor = 2; factor * factor < range.end; ++factor) {
    const long first_multiple = std::max(factor, (range.first + factor - 1) / factor) * factor;
    for (long n = first_multiple; n < range.end; n += factor) is_composite[n - range.first] = true;
  }
  std::vector<long> primes;
  for (long n = std::max(range.first, 2L); n < range.end; ++n) {
    if (!is_composite[n - range.first]) primes.push_back(n);
  }
  return primes;
}

/// Works until it is sent a message with nothing in it.
void work(Actor& self, bool declares_cost) {
  for (Message task = self.receive(); task.payload.has_value(); task = self.receive()) {
    std::vector<long> primes = primes_in(task.as<Range>());
    if (declares_cost) self.compute(40.0 * range_length);
    const double bytes = 8.0 * static_cast<double>(primes.size());
    self.send(task.from, std::move(primes), bytes);
  }
}

std::size_t count_primes(Actor& self, const std::vector<std::string>& hosts, bool declares_cost) {
  long next = 0;
  const auto give_task = [&](ActorId worker) {
    self.post(worker, next < limit ? std::any(Range{next, next + range_length}) : std::any(), sizeof(Range));
    next += range_length;
  };
  for (const std::string& host : hosts) {
    if (host != self.host()) give_task(self.spawn(host, host, [=](Actor& worker) { work(worker, declares_cost); }));
  }
  std::size_t count = 0;
  for (long done = 0; done < limit; done += range_length) {
    Message answer = self.receive();
    count += answer.as<std::vector<long>>().size();
    give_task(answer.from);
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc == 4 ? argv[2] : "";
  if (argc != 2 && mode != "--measure" && mode != "--replay")
    throw InputError("usage: master_worker GRID [--measure RECORDING | --replay RECORDING]");
  ProgramOptions options;
  if (mode == "--measure") options.cpu_time = CpuTime::measured;
  if (mode == "--replay") options = {.cpu_time = CpuTime::replayed, .recording = read_cpu_recording(argv[3])};

  const VirtualGrid grid = read_virtual_grid(argv[1]);
  for (const std::string& notice : grid.notices) std::fprintf(stderr, "%s\n", notice.c_str());
  const std::vector<std::string> hosts = grid.hosts();
  Program program(grid, options);
  std::size_t primes = 0;
  program.spawn("master", hosts.front(), [&](Actor& self) { primes = count_primes(self, hosts, mode.empty()); });
  const ProgramResult result = program.run();

  std::printf("%zu primes in %.6f s, with %zu messages\n", primes, result.makespan, result.messages);
  if (mode == "--measure") {
    std::printf("a second here counted as %.3g operations\n", result.reference_speed);
    write_cpu_recording(result.recording, argv[3]);
  }
} catch (const std::exception& fault) {
  std::fprintf(stderr, "%s\n", fault.what());
  return 1;
}
