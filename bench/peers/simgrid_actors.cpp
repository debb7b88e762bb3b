// The ping-pong of actors.cpp on SimGrid.

#include <cstdio>
#include <string>

#include <simgrid/s4u.hpp>

namespace s4u = simgrid::s4u;

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  engine.load_platform(argv[1]);
  const int pairs = std::stoi(argv[2]);
  const int rounds = std::stoi(argv[3]);
  const std::uint64_t bytes = std::stoull(argv[4]);
  const auto host = [&](std::size_t i) {
    return engine.host_by_name("n" + std::to_string(i % engine.get_host_count()));
  };

  for (std::size_t i = 0; i < 2UL * pairs; i += 2) {
    s4u::Mailbox* there = s4u::Mailbox::by_name(std::to_string(i));
    s4u::Mailbox* back = s4u::Mailbox::by_name(std::to_string(i + 1));
    s4u::Actor::create(there->get_name(), host(i), [=] {
      for (int round = 0; round < rounds; ++round) {
        int* ball = there->get<int>();
        ++*ball;
        back->put(ball, bytes);
      }
    });
    s4u::Actor::create(back->get_name(), host(i + 1), [=] {
      for (int ball = 0; ball < rounds; back->get<int>()) there->put(&ball, bytes);
    });
  }
  engine.run();
  std::printf("%.9f\n", s4u::Engine::get_clock());
}
