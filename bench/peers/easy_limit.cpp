// A yardstick, not a product: a bare loop that replays a clean SWF file under EASY backfilling.
// It knows one policy, one pool of processors and one file shape, and prints the mean wait.
#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <queue>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace {

struct Job {
  int submit, run, cores, limit, start;
};

struct Release {
  int time, cores;
};

struct End {
  int time, order, job;
  bool operator<(const End& other) const { return time != other.time ? time > other.time : order > other.order; }
};

constexpr int block = 32;
constexpr int gone = INT_MAX;

std::vector<Job> read(const char* path, int& cores) {
  const int file = open(path, O_RDONLY);
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) std::exit(2);
  const auto* next =
      static_cast<const char*>(mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0));
  std::vector<Job> jobs;
  jobs.reserve(status.st_size / 40);
  for (const char* end = next + status.st_size; next < end;
       next = static_cast<const char*>(std::memchr(next, '\n', end - next)) + 1) {
    if (*next == ';') {
      if (std::strncmp(next, "; MaxProcs:", 11) == 0) cores = std::atoi(next + 11);
      continue;
    }
    std::array<int, 9> fields;
    for (int& field : fields) {
      if (*next == '-') ++next;
      for (field = 0; *next > ' '; ++next) field = field * 10 + (*next - '0');
      ++next;
    }
    jobs.push_back({fields[1], fields[3], fields[7], fields[8], -1});
  }
  return jobs;
}

struct Replay {
  auto release_at(int time) {
    return std::partition_point(releases.begin(), releases.end(),
                                [time](Release release) { return release.time > time; });
  }

  void start(int index) {
    Job& job = jobs[index];
    job.start = now;
    idle -= job.cores;
    ends.push({now + job.run, order++, index});
    const auto release = release_at(now + job.limit);
    if (release != releases.end() && release->time == now + job.limit) {
      release->cores += job.cores;
    } else {
      releases.insert(release, {now + job.limit, job.cores});
    }
  }

  void enqueue(int index) {
    if (ids.size() % block == 0) least_cores.push_back(gone), least_limit.push_back(gone);
    ids.push_back(index), cores.push_back(jobs[index].cores), limits.push_back(jobs[index].limit);
    least_cores.back() = std::min(least_cores.back(), jobs[index].cores);
    least_limit.back() = std::min(least_limit.back(), jobs[index].limit);
    ++waiting;
  }

  void take(int place) { start(ids[place]), cores[place] = limits[place] = gone, --waiting; }

  void reserve() {
    int sum = idle;
    auto release = releases.end();
    while (sum < cores[head]) sum += (--release)->cores;
    shadow = release->time, extra = sum - cores[head], stale = false;
  }

  [[nodiscard]] bool fits(int width, int limit) const {
    return width <= idle && (limit <= shadow - now || width <= extra);
  }

  void compact() {
    std::vector<int> alive;
    for (std::size_t place = head; place < ids.size(); ++place) {
      if (cores[place] != gone) alive.push_back(ids[place]);
    }
    for (auto* list : {&ids, &cores, &limits, &least_cores, &least_limit}) list->clear();
    head = waiting = 0;
    for (const int index : alive) enqueue(index);
  }

  void pass() {
    for (; waiting > 0 && (cores[head] == gone || cores[head] <= idle); ++head) {
      if (cores[head] != gone) take(head);
    }
    if (std::ssize(ids) > 2 * waiting + block) compact();
    stale = true;
    if (waiting < 2) return;
    for (int part = head / block; part < std::ssize(least_cores) && idle > 0; ++part) {
      if (least_cores[part] > idle) continue;
      if (stale) reserve();
      if (!fits(least_cores[part], least_limit[part])) continue;
      int narrowest = gone;
      int shortest = gone;
      for (int place = part * block, end = std::min(place + block, static_cast<int>(ids.size())); place < end;
           ++place) {
        if (fits(cores[place], limits[place])) {
          if (limits[place] > shadow - now) extra -= cores[place];
          take(place);
        }
        narrowest = std::min(narrowest, cores[place]), shortest = std::min(shortest, limits[place]);
      }
      least_cores[part] = narrowest, least_limit[part] = shortest;
    }
  }

  void arrive(int index, bool& freed) {
    const Job& job = jobs[index];
    if (job.cores > idle) return stale |= waiting == 0, enqueue(index);
    if (waiting == 0) return start(index);
    if (freed) return freed = false, enqueue(index), pass();
    while (cores[head] == gone) ++head;
    if (stale) reserve();
    if (!fits(job.cores, job.limit)) return enqueue(index);
    if (job.limit > shadow - now) extra -= job.cores;
    start(index);
  }

  void run() {
    for (int next = 0, count = static_cast<int>(jobs.size()); next < count || !ends.empty();) {
      now = std::min(next < count ? jobs[next].submit : gone, ends.empty() ? gone : ends.top().time);
      bool freed = !releases.empty() && releases.back().time == now;
      if (freed) idle += releases.back().cores, releases.pop_back();
      for (; next < count && jobs[next].submit == now; ++next) arrive(next, freed);
      while (!ends.empty() && ends.top().time == now) {
        const Job& job = jobs[ends.top().job];
        ends.pop();
        if (job.run < job.limit) {
          idle += job.cores;
          const auto release = release_at(job.start + job.limit);
          if ((release->cores -= job.cores) == 0) releases.erase(release);
        }
        if (waiting > 0) pass();
      }
    }
  }

  std::vector<Job> jobs;
  std::vector<Release> releases;  // Latest first.
  std::priority_queue<End> ends;
  std::vector<int> ids, cores, limits, least_cores, least_limit;  // The queue, with minima per block.
  int idle = 0, head = 0, waiting = 0, now = 0, order = 0, shadow = 0, extra = 0;
  bool stale = true;
};

}  // namespace

int main(int /*argc*/, char** argv) {
  Replay replay;
  replay.jobs = read(argv[1], replay.idle);
  replay.run();
  double wait = 0;
  for (const Job& job : replay.jobs) wait += job.start - job.submit;
  std::printf("jobs=%zu mean_wait=%.2f\n", replay.jobs.size(), wait / static_cast<double>(replay.jobs.size()));
}
