#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include <gridwright/core/random.hpp>
#include <gridwright/engine/cpu/shared_cpu.hpp>
#include <gridwright/engine/cpu/varying_pace.hpp>

namespace gridwright {
namespace {

struct Task {
  Seconds arrival;
  Seconds length;
  std::int32_t cores;
};

/// Deals the places out to the cores, and recomputes every rate at every event.
std::vector<Seconds> naive_ends(std::vector<Task> tasks, CpuSharing sharing, int cores) {
  std::vector<Seconds> ends(tasks.size());
  std::vector<std::size_t> running;
  Seconds now = 0;
  for (std::size_t next = 0; next < tasks.size() || !running.empty();) {
    int places = 0;
    for (const std::size_t task : running) places += tasks[task].cores;
    std::vector<double> place_rates;
    for (int core = 0; core < cores; ++core) {
      const int served = (places + core) / cores;
      const double rate = sharing == CpuSharing::fair ? std::min(1.0, 1.0 * cores / places) : 1.0 / served;
      place_rates.insert(place_rates.end(), served, rate);
    }
    std::vector<double> rates;
    Seconds step = next < tasks.size() ? tasks[next].arrival - now : forever;
    int place = 0;
    for (const std::size_t task : running) {
      rates.push_back(place_rates[(place += tasks[task].cores) - 1]);
      step = std::min(step, tasks[task].length / rates.back());
    }
    now += step;
    for (std::size_t i = 0; i < running.size(); ++i) {
      tasks[running[i]].length -= rates[i] * step;
      ends[running[i]] = now;
    }
    std::erase_if(running, [&](std::size_t task) { return tasks[task].length < 1e-11; });
    if (next < tasks.size() && tasks[next].arrival <= now + 1e-12) running.push_back(next++);
  }
  return ends;
}

struct Recorder {
  Engine engine;
  std::vector<Seconds> ends;

  void done(std::uint64_t task) { ends[task] = engine.now().seconds(); }
};

TEST(SharedCpu, AgreesWithRecomputingEveryRate) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, "test");
    const auto cores = static_cast<int>(random.between(1, 9));
    const CpuSharing sharing = seed % 3 == 0 ? CpuSharing::fair : CpuSharing::time;
    std::vector<Task> tasks(80);
    Seconds time = 0;
    for (Task& task : tasks) {
      task = {time += random.chance(0.3) ? 0 : random.exponential(6.0 / cores), random.uniform(0.1, 10),
              static_cast<int>(random.chance(0.2) ? random.between(1, cores) : 1)};
    }
    Recorder run{{}, std::vector<Seconds>(tasks.size())};
    SharedCpu cpu(run.engine, sharing, cores, nullptr, Callback::to<&Recorder::done>(&run));
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      run.engine.run_until(Time(tasks[i].arrival));
      cpu.start(tasks[i].length, tasks[i].cores, i);
    }
    run.engine.run();
    const std::vector<Seconds> expected = naive_ends(tasks, sharing, cores);
    for (std::size_t i = 0; i < tasks.size(); ++i) ASSERT_NEAR(run.ends[i], expected[i], 1e-7) << "seed " << seed;
  }
}

TEST(VaryingPace, SkipsWholePeriodsOfATrace) {
  // Of every 10 s, 4 at full speed, 2 at rest and 4 at half speed: 6 s of progress.
  const VaryingPace pace(std::make_shared<StepTrace>(StepTrace{{{0, 1}, {4, 0}, {6, 0.5}}, 10}), {});
  EXPECT_DOUBLE_EQ(pace.progress(Time(3), Time(1e9 + 8)), 6e8 + 5 - 3);
  EXPECT_DOUBLE_EQ(pace.finish(Time(3), 6e8 + 2).seconds(), 1e9 + 8);
  EXPECT_EQ(pace.finish(Time(5), 0), Time(5));
}

}  // namespace
}  // namespace gridwright
