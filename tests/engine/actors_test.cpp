#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gridwright/core/error.hpp>
#include <gridwright/engine/actors/virtual_grid.hpp>

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Platform::Trace trace(std::vector<StepTrace::Point> points) { return std::make_shared<StepTrace>(std::move(points)); }

/// `a` computes 100 operations a second and `b` 50. A byte takes 1 ms between them, after 0.5 s.
VirtualGrid two_hosts(Platform::Host a = {100, 1}, Platform::Trace link_state = nullptr) {
  Platform platform;
  platform.add_node("a", Platform::root, std::move(a));
  platform.add_node("b", Platform::root, {50, 1});
  platform.add_node("router", Platform::root, {});
  const LinkId link = platform.add_link("l", {.bandwidth = 1000, .latency = 0.5, .state_trace = std::move(link_state)});
  platform.add_way(Platform::root, Platform::WayKind::hop, 0, 1, {link}, true);
  return {std::make_shared<Platform>(std::move(platform)), {flow_models[1]}};
}

class Actors : public testing::TestWithParam<bool> {
 protected:
  static ProgramOptions options() { return {.strands = GetParam() ? threads() : fibers()}; }

  Program program{two_hosts(), options()};
};

INSTANTIATE_TEST_SUITE_P(FibersAndThreads, Actors, testing::Bool());

TEST_P(Actors, PingPongTakesWhatTheNetworkSays) {
  int ball = 0;
  const ActorId pong = program.spawn("pong", "b", [](Actor& self) {
    for (int i = 0; i < 10; ++i) {
      Message message = self.receive();
      self.send(message.from, message.as<int>() + 1, 500);
    }
  });
  program.spawn("ping", "a", [&](Actor& self) {
    for (; ball < 10; ball = self.receive(pong).as<int>()) self.send(pong, ball, 2000);
  });
  const ProgramResult result = program.run();
  EXPECT_EQ(ball, 10);
  EXPECT_NEAR(result.makespan, 10 * (0.5 + 2 + 0.5 + 0.5), 1e-9);
  EXPECT_EQ(result.summary()["messages"].number(), 20);
  EXPECT_EQ(result.unreceived, 0);
}

TEST_P(Actors, ShareTheirHost) {
  std::vector<Seconds> ends;
  for (const auto& [name, host, work] : {std::tuple("x", "a", 100), {"y", "a", 300}, {"z", "b", 300}}) {
    program.spawn(name, host, [&, operations = work](Actor& self) {
      self.compute(operations);
      ends.push_back(self.now());
    });
  }
  EXPECT_EQ(program.run().operations, 700);
  EXPECT_THAT(ends, ElementsAre(2, 4, 6));
}

TEST_P(Actors, ReceiveInOrderByChoiceOrNotAtAll) {
  program.spawn("parent", "a", [](Actor& self) {
    const ActorId far = self.spawn("far", "b", [parent = self.id()](Actor& child) {
      child.post(parent, 1, 5000);
      child.post(parent, 2, 1);
      child.send(parent, 3, 1);
      child.post(parent, 4, 1);
    });
    self.spawn("near", "a", [](Actor& child) { child.send(child.find("parent"), 0, 1); });
    EXPECT_FALSE(self.receive_within(2, far));
    EXPECT_EQ(self.now(), 2);
    EXPECT_EQ(self.receive_within(100, far).value_or(Message()).as<int>(), 1);
    self.join(far);
    for (const int expected : {0, 2, 3}) EXPECT_EQ(self.receive().as<int>(), expected);
  });
  const ProgramResult result = program.run();
  EXPECT_NEAR(result.makespan, 5.502, 1e-9);
  EXPECT_EQ(result.unreceived, 1);
}

TEST_P(Actors, ADeadlockSaysWhoWaitsForWhom) {
  program.spawn("gone", "a", [](Actor& self) { self.sleep(3); });
  program.spawn("left", "a", [](Actor& self) { self.receive(self.find("gone")); });
  program.spawn("p", "a", [](Actor& self) { self.receive(self.find("q")); });
  program.spawn("q", "b", [](Actor& self) { self.join(self.find("p")); });
  EXPECT_THAT([&] { program.run(); },
              ThrowsMessage<Deadlock>("deadlock at 3 s: nothing can wake 3 actors, and the first 2 wait for each other "
                                      "in a ring\n"
                                      "  'p' on a waits for a message from 'q'\n"
                                      "  'q' on b waits for the end of 'p'\n"
                                      "  'left' on a waits for a message from 'gone', who has returned"));
}

TEST_P(Actors, AnExceptionReachesTheCallerAndUnwindsTheOthers) {
  bool is_unwound = false;
  program.spawn("waiter", "a", [&](Actor& self) {
    const std::shared_ptr<void> farewell(nullptr, [&](void* /*nothing*/) {
      self.send(self.id(), 0, 1);
      is_unwound = true;
    });
    self.receive();
  });
  program.spawn("thrower", "b", [](Actor& self) {
    self.sleep(1);
    self.spawn("unborn", "a", [](Actor& /*self*/) { FAIL(); });
    throw std::domain_error("mine");
  });
  EXPECT_THROW(program.run(), std::domain_error);
  EXPECT_TRUE(is_unwound);
}

TEST_P(Actors, MayWaitWhileHandlingExceptions) {
  std::string caught;
  for (const std::string name : {"x", "y"}) {
    program.spawn(name, "a", [&](Actor& self) {
      try {
        throw std::runtime_error(self.name());
      } catch (const std::exception& fault) {
        self.sleep(1);
        caught += fault.what();
      }
    });
  }
  program.run();
  EXPECT_EQ(caught, "xy");
}

TEST_P(Actors, MeasuredTimeIsScaledAndReplaysExactly) {
  const auto run = [](ProgramOptions how, const char* host, int calls = 1) {
    Program measured(two_hosts(), std::move(how));
    measured.spawn("spinner", host, [=](Actor& self) {
      for (const Seconds start = thread_cpu_time(); thread_cpu_time() < start + 0.02;) {
      }
      for (int i = 0; i < calls; ++i) self.sleep(0);
    });
    return measured.run();
  };
  const ProgramResult first = run({CpuTime::measured, 1e4, {}, options().strands}, "a");
  EXPECT_GT(first.makespan, 0.0199 * 1e4 / 100);
  EXPECT_DOUBLE_EQ(first.makespan, first.operations / 100);
  const ProgramOptions replay{CpuTime::replayed, 0, first.recording, options().strands};
  EXPECT_EQ(run(replay, "a").makespan, first.makespan);
  EXPECT_DOUBLE_EQ(run(replay, "b").makespan, 2 * first.makespan);
  EXPECT_THAT([&] { run(replay, "a", 2); }, ThrowsMessage<InputError>(HasSubstr("more calls")));
  EXPECT_THAT([&] { run(replay, "a", 0); }, ThrowsMessage<InputError>(HasSubstr("fewer calls")));
}

TEST(Program, FollowsTraces) {
  const Platform::Host a{100, 1, trace({{0, 1}, {4, 0.5}}), trace({{1, 0}, {3, 1}, {100, 0}})};
  Program program(two_hosts(a, trace({{10, 0}})));
  const ActorId idle = program.spawn("idle", "b", [](Actor& /*self*/) {});
  program.spawn("x", "a", [&](Actor& self) {
    self.compute(300);
    EXPECT_EQ(self.now(), 6);
    EXPECT_THROW(self.send(idle, 0, 1e6), SendFailed);
    EXPECT_EQ(self.now(), 10);
    self.compute(1e9);
  });
  EXPECT_THAT([&] { program.run(); }, ThrowsMessage<Deadlock>(HasSubstr("its host, which has stopped for good")));
}

TEST(Program, BackgroundTrafficSlowsMessagesAndHidesNoDeadlock) {
  VirtualGrid grid = two_hosts();
  grid.background.push_back({"others", 0, 1, Distribution("1"), Distribution("250")});
  Program program(grid);
  const ActorId sink = program.spawn("sink", "b", [](Actor& self) {
    self.receive();
    EXPECT_NEAR(self.now(), 100 / 0.75, 1);
    self.receive();
  });
  program.spawn("source", "a", [&](Actor& self) { self.send(sink, 0, 1e5); });
  EXPECT_THROW(program.run(), Deadlock);
}

TEST(Program, RefusesMisuse) {
  const auto refuses = [](const char* cause, const Actor::Body& body) {
    Program program(two_hosts());
    program.spawn("x", "a", body);
    EXPECT_THAT([&] { program.run(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("asks for -1 seconds", [](Actor& self) { self.sleep(-1); });
  refuses("asks for inf operations", [](Actor& self) { self.compute(forever); });
  refuses("no actor has the id 7", [](Actor& self) { self.send(ActorId{7}, 0, 1); });
  refuses("already an actor", [](Actor& self) { self.spawn("x", "a", {}); });
  refuses("is a router", [](Actor& self) { self.spawn("y", "router", {}); });
  refuses("its own handle", [](Actor& self) { self.join(self.spawn("y", "a", [&](Actor& /*y*/) { self.sleep(1); })); });
}

TEST(Program, PassesATokenThroughAHundredThousandActors) {
  constexpr std::uint32_t actors = 100'000;
  Program program(two_hosts(), {.strands = fibers(std::size_t{32} << 10)});
  std::uint32_t hops = 0;
  for (std::uint32_t i = 1; i <= actors; ++i) {
    program.spawn(std::to_string(i), i % 2 == 0 ? "a" : "b", [&hops, i](Actor& self) {
      self.send(ActorId{i % actors + 1}, i == 1 ? 1U : self.receive().as<std::uint32_t>() + 1, 0);
      if (i == 1) hops = self.receive().as<std::uint32_t>();
    });
  }
  EXPECT_EQ(program.run().makespan, 0.5 * actors);
  EXPECT_EQ(hops, actors);
}

}  // namespace
}  // namespace gridwright
