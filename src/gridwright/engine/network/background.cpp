#include <algorithm>
#include <utility>

#include <gridwright/engine/network/background.hpp>

namespace gridwright {
namespace {

/// Traffic that meets nothing for so many flows rests until there is a transfer, so that a stuck run ends.
constexpr std::size_t most_unnoticed = 1'000'000;

constexpr Seconds shortest_interval = 1e-6;

}  // namespace

BusyNetwork::BusyNetwork(Engine& engine, SharedLinks& network, std::span<const BackgroundSource> sources,
                         std::uint64_t seed, Time begin, std::function<bool()> is_wanted)
    : engine_(engine), network_(network), sources_(sources), is_wanted_(std::move(is_wanted)) {
  for (const BackgroundSource& source : sources) {
    engine.schedule(begin, Phase::normal, Callback::to<&BusyNetwork::emit>(this), states_.size());
    states_.push_back({Random(seed, "background " + source.name)});
  }
}

void BusyNetwork::send(const Message& message) {
  network_.send(message);
  unnoticed_ = 0;
  for (const std::uint32_t source : std::exchange(dormant_, {})) emit(source);
}

void BusyNetwork::emit(std::uint64_t source) {
  const bool has_company = network_.flows_in_progress() > flows_;
  unnoticed_ = has_company ? 0 : unnoticed_ + 1;
  if (!has_company && (unnoticed_ > most_unnoticed || !is_wanted_())) return dormant_.push_back(source);
  const BackgroundSource& traffic = sources_[source];
  State& state = states_[source];
  const double bytes = traffic.bytes(state.random);
  engine_.schedule(engine_.now() + std::max(traffic.interval(state.random), shortest_interval), Phase::normal,
                   Callback::to<&BusyNetwork::emit>(this), source);
  if (state.flows == most_flows) {
    ++dropped_;
    return;
  }
  ++state.flows;
  ++flows_;
  ++sent_;
  const Callback done = Callback::to<&BusyNetwork::gone>(this);
  network_.send({traffic.from, traffic.to, bytes, done, done, source});
}

void BusyNetwork::gone(std::uint64_t source) {
  --states_[source].flows;
  --flows_;
}

}  // namespace gridwright
