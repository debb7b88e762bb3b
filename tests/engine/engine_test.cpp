#include <algorithm>
#include <tuple>

#include <gmock/gmock.h>

#include <gridwright/core/random.hpp>
#include <gridwright/engine/alarm.hpp>

namespace gridwright {
namespace {

using testing::ElementsAre;

struct Recorder {
  void record(std::uint64_t number) { seen.push_back(number); }
  Callback callback() { return Callback::to<&Recorder::record>(this); }
  std::vector<std::uint64_t> seen;
};

TEST(Engine, OrdersAnInstantByPhaseWithArrivalsAmongThem) {
  Engine engine;
  Recorder recorder;
  const std::vector<Time> arrivals{Time(5), Time(5)};
  engine.schedule(Time(5), Phase::last, recorder.callback(), 40);
  engine.schedule(Time(5), Phase::normal, recorder.callback(), 30);
  engine.schedule(Time(5), Phase::normal, recorder.callback(), 31);
  engine.schedule(Time(5), Phase::first, recorder.callback(), 20);
  engine.schedule(Time(-1), Phase::last, recorder.callback(), 10);
  engine.add_arrivals(arrivals, recorder.callback());
  engine.run();
  EXPECT_THAT(recorder.seen, ElementsAre(10, 20, 0, 1, 30, 31, 40));
}

TEST(Engine, RunsUntilATimeAndStepsOnFromThere) {
  Engine engine;
  Recorder recorder;
  Alarm alarm(engine, Phase::normal, recorder.callback());
  alarm.set(Time(1));
  alarm.set(Time(9));
  engine.schedule(Time(4), Phase::last, recorder.callback(), 4);
  engine.run_until(Time(6));
  EXPECT_EQ(engine.now(), Time(6));
  EXPECT_EQ(engine.next_time(), Time(9));
  EXPECT_TRUE(engine.step());
  EXPECT_FALSE(engine.step());
  EXPECT_THAT(recorder.seen, ElementsAre(4, 0));
}

TEST(Engine, AgreesWithASortUnderManyCancellations) {
  Random random(1, "events");
  Engine engine;
  Recorder recorder;
  std::vector<std::tuple<double, Phase, std::uint64_t, EventId>> events;
  for (std::uint64_t number = 0; number < 5000; ++number) {
    const double time = static_cast<double>(random.between(-20, 20)) / 4;
    const Phase phase = random.chance(0.5) ? Phase::normal : Phase::last;
    events.emplace_back(time, phase, number, engine.schedule(Time(time), phase, recorder.callback(), number));
    if (!random.chance(0.8)) continue;
    const auto doomed = events.begin() + random.between(0, std::ssize(events) - 1);
    for (int times = 0; times < 2; ++times) engine.cancel(std::get<EventId>(*doomed));
    events.erase(doomed);
  }
  engine.run();
  std::ranges::sort(events);
  ASSERT_EQ(recorder.seen.size(), events.size());
  for (std::size_t i = 0; i < events.size(); ++i) ASSERT_EQ(recorder.seen[i], std::get<2>(events[i]));
}

}  // namespace
}  // namespace gridwright
