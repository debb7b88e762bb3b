#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/engine/actors/actor_run.hpp>

namespace gridwright {

std::vector<ActorId> ActorRun::find_cycle() const {
  const auto awaited_by = [this](ActorId actor) {
    const Role& waiter = role(actor);
    return waiter.doing == Doing::receive || waiter.doing == Doing::join ? waiter.awaited : ActorId::anyone;
  };
  std::vector<ActorId> reached_from(roles_.size() + 1);
  for (const auto& start : roles_) {
    ActorId actor = start->id;
    for (; actor != ActorId::anyone && reached_from[static_cast<std::size_t>(actor)] == ActorId{};
         actor = awaited_by(actor)) {
      reached_from[static_cast<std::size_t>(actor)] = start->id;
    }
    if (reached_from[static_cast<std::size_t>(actor)] != start->id) continue;
    std::vector<ActorId> cycle{actor};
    while (awaited_by(cycle.back()) != actor) cycle.push_back(awaited_by(cycle.back()));
    return cycle;
  }
  return {};
}

Deadlock ActorRun::deadlock() const {
  constexpr std::size_t most_lines = 10;
  constexpr std::array calls{"", "receive", "join", "send", "compute"};
  const auto line = [this](const Role& actor) {
    std::string what = actor.doing == Doing::compute ? "its host, which has stopped for good"
                       : actor.doing == Doing::join  ? "the end of "
                       : actor.doing == Doing::send  ? "a link that has stopped for good, to send to "
                                                     : "a message from ";
    if (actor.doing != Doing::compute) what += actor.awaited == ActorId::anyone ? "anyone" : quote(name(actor.awaited));
    if (actor.awaited != ActorId::anyone && role(actor.awaited).doing == Doing::returned) what += ", who has returned";
    return fmt::format("\n  {} waits for {}", describe(actor.id), what);
  };

  std::vector<Deadlock::Wait> waits;
  std::vector<ActorId> shown = find_cycle();
  const std::size_t in_cycle = shown.size();
  shown.resize(std::min(in_cycle, most_lines));
  for (const auto& actor : roles_) {
    if (actor->doing == Doing::returned) continue;
    waits.push_back({std::string(name(actor->id)), std::string(grid_.platform->node_name(actor->host)),
                     calls.at(static_cast<std::size_t>(actor->doing)), std::string(name(actor->awaited))});
    if (shown.size() < most_lines && !contains(shown, actor->id)) shown.push_back(actor->id);
  }

  std::string message =
      fmt::format("deadlock at {:g} s: nothing can wake {}", result_.makespan, format_count(waits.size(), "actor"));
  if (in_cycle > 1) message += fmt::format(", and the first {} wait for each other in a ring", in_cycle);
  for (const ActorId actor : shown) message += line(role(actor));
  if (waits.size() > shown.size()) message += fmt::format("\n  and {} more", waits.size() - shown.size());
  return {message, std::move(waits)};
}

}  // namespace gridwright
