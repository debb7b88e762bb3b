#include <algorithm>
#include <cmath>

#include <gridwright/engine/network/ports.hpp>

namespace gridwright {

Ports::Ports(Engine& engine, std::span<const double> rates) : engine_(engine) {
  for (const double rate : rates) ports_.push_back({rate});
}

Seconds Ports::duration(const Message& message) const {
  return message.bytes / std::min(ports_[message.from].rate, ports_[message.to].rate);
}

void Ports::send(const Message& message) {
  Port& sender = ports_[message.from];
  const Time begin = std::max(engine_.now(), sender.sends_until);
  // A port without a rate has no queue, so that a slow site does not hold up what is meant for others.
  if (std::isfinite(sender.rate)) sender.sends_until = begin + duration(message);
  ++sender.messages;
  ++ports_[message.to].messages;
  engine_.schedule(begin, Phase::normal, Callback::to<&Ports::reach_receiver>(this), messages_.add(message));
}

void Ports::reach_receiver(std::uint64_t slot) {
  Port& receiver = ports_[messages_[slot].to];
  const Time end = std::max(engine_.now(), receiver.receives_until) + duration(messages_[slot]);
  if (std::isfinite(receiver.rate)) receiver.receives_until = end;
  engine_.schedule(end, Phase::normal, Callback::to<&Ports::deliver>(this), slot);
}

void Ports::deliver(std::uint64_t slot) {
  const Message message = messages_[slot];
  messages_.remove(slot);
  --ports_[message.from].messages;
  --ports_[message.to].messages;
  message.delivered(message.tag);
}

double Ports::probe(Endpoint from, Endpoint to) {
  return std::min(ports_[from].rate, ports_[to].rate / (ports_[to].messages + 1));
}

}  // namespace gridwright
