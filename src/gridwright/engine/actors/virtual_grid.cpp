#include <array>

#include <gridwright/engine/actors/actor_run.hpp>
#include <gridwright/engine/actors/virtual_grid.hpp>

namespace gridwright {

std::vector<std::string> VirtualGrid::hosts() const {
  std::vector<std::string> names;
  for (Endpoint node = 0; node < platform->nodes().size(); ++node) {
    if (platform->nodes()[node].host.cores > 0) names.emplace_back(platform->node_name(node));
  }
  return names;
}

Datum ProgramResult::summary() const {
  constexpr std::array modes{"declared", "measured", "replayed"};
  Datum summary;
  summary.set("makespan", makespan).set("actors", actors).set("messages", messages).set("unreceived", unreceived);
  summary.set("bytes", bytes).set("operations", operations).set("cpu_time", modes[static_cast<int>(cpu_time)]);
  if (cpu_time == CpuTime::measured) summary.set("reference_speed", reference_speed);
  return summary;
}

Program::Program(VirtualGrid grid, ProgramOptions options)
    : run_(std::make_unique<ActorRun>(std::move(grid), std::move(options))) {}

Program::~Program() = default;

ActorId Program::spawn(std::string_view name, std::string_view host, Actor::Body body) {
  return run_->spawn_before_run(name, host, std::move(body));
}

ProgramResult Program::run() { return run_->run(); }

}  // namespace gridwright
