#include <gridwright/engine/network/courier.hpp>

namespace gridwright {

void Courier::send(Endpoint from, Endpoint to, double bytes) {
  log_.push_back({from, to, bytes, engine_.now()});
  failures_.push_back(0);
  attempt(log_.size() - 1);
}

void Courier::attempt(std::uint64_t transfer) {
  const Transfer& sent = log_[transfer];
  const Callback on_arrival = Callback::to<&Courier::arrived>(this);
  if (network_ == nullptr || sent.from == sent.to) {
    engine_.schedule(engine_.now(), Phase::normal, on_arrival, transfer);
    return;
  }
  network_->send({sent.from, sent.to, sent.bytes, on_arrival, Callback::to<&Courier::failed>(this), transfer});
}

void Courier::arrived(std::uint64_t transfer) {
  log_[transfer].end = engine_.now();
  delivered_(transfer);
}

void Courier::failed(std::uint64_t transfer) {
  constexpr std::uint8_t most_failures = 16;
  if (failures_[transfer] == most_failures) return;
  const Seconds pause = minute * (1 << failures_[transfer]++);
  engine_.schedule(engine_.now() + pause, Phase::normal, Callback::to<&Courier::attempt>(this), transfer);
}

}  // namespace gridwright
