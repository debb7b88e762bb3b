// Pairs of actors pass a message to and fro, as in simgrid_actors.cpp. Prints when the last pair is done.
//
//     actors PLATFORM.xml PAIRS ROUNDS BYTES

#include <cstdio>
#include <string>

#include <gridwright/study/actor_files.hpp>

using namespace gridwright;

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape)
  const VirtualGrid grid = read_virtual_grid(argv[1]);
  const std::vector<std::string> hosts = grid.hosts();
  const int pairs = std::stoi(argv[2]);
  const int rounds = std::stoi(argv[3]);
  const double bytes = std::stod(argv[4]);

  Program program(grid);
  for (std::size_t i = 0; i < 2UL * pairs; i += 2) {
    const ActorId pong = program.spawn(std::to_string(i), hosts[i % hosts.size()], [=](Actor& self) {
      for (int round = 0; round < rounds; ++round) {
        Message ball = self.receive();
        self.send(ball.from, ball.as<int>() + 1, bytes);
      }
    });
    program.spawn(std::to_string(i + 1), hosts[(i + 1) % hosts.size()], [=](Actor& self) {
      for (int ball = 0; ball < rounds; ball = self.receive().as<int>()) self.send(pong, ball, bytes);
    });
  }
  std::printf("%.9f\n", program.run().makespan);
}
