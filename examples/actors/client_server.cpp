#include <cstdio>

#include <gridwright/study/actor_files.hpp>

using namespace gridwright;

int main() {
  Program program(read_virtual_grid("examples/actors/wan.toml"));
  const ActorId server = program.spawn("server", "north-0", [](Actor& self) {
    Message request = self.receive();
    self.compute(2e9);
    self.send(request.from, request.as<int>() * 2, 1e6);
  });
  program.spawn("client", "home", [&](Actor& self) {
    self.send(server, 21, 100);
    const int answer = self.receive().as<int>();
    std::printf("%d at %.3f s\n", answer, self.now());
  });
  program.run();
}
