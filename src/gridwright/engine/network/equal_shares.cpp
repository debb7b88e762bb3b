#include <algorithm>
#include <utility>

#include <gridwright/engine/network/equal_shares.hpp>

namespace gridwright {

EqualShares::EqualShares(Engine& engine, const Platform& platform, std::size_t load_intervals)
    : engine_(engine),
      platform_(platform),
      routes_(platform),
      loads_(platform.links().size(), load_intervals),
      links_(platform.links().size()),
      alarm_(engine, Phase::normal, Callback::to<&EqualShares::wake>(this)) {}

double EqualShares::share(LinkId link, std::size_t more_flows) {
  const Platform::Link& rated = platform_.links()[link];
  Link& state = links_[link];
  if (state.bandwidth.until <= engine_.now()) {
    const TraceStep width = step_of(rated.bandwidth_trace, engine_.now(), rated.bandwidth);
    const TraceStep up = step_of(rated.state_trace, engine_.now(), 1);
    state.bandwidth = {up.value == 0 ? 0 : width.value, std::min(width.until, up.until)};
  }
  const std::size_t flows = rated.sharing == LinkSharing::fat_pipe ? 1 : state.flows.size() + more_flows;
  return state.bandwidth.value / static_cast<double>(flows);
}

double EqualShares::probe(Endpoint from, Endpoint to) {
  const std::vector<LinkId>& route = routes_.between(from, to);
  double rate = route.empty() && from != to ? 0 : forever;
  for (const LinkId link : route) rate = std::min(rate, share(link, 1));
  return rate;
}

void EqualShares::send(const Message& message) {
  const std::vector<LinkId>& route = routes_.between(message.from, message.to);
  if (route.empty()) {
    const Callback answer = message.from == message.to ? message.delivered : message.failed;
    engine_.schedule(engine_.now(), Phase::normal, answer, message.tag);
    return;
  }
  const std::uint32_t slot = flows_.add({message, &route, message.bytes});
  Seconds latency = 0;
  for (const LinkId link : route) {
    latency += step_of(platform_.links()[link].latency_trace, engine_.now(), platform_.links()[link].latency).value;
  }
  if (latency == 0) return begin_sending(slot);
  engine_.schedule(engine_.now() + latency, Phase::normal, Callback::to<&EqualShares::begin_sending>(this), slot);
}

void EqualShares::begin_sending(std::uint64_t slot) {
  catch_up();
  flows_[slot].updated = engine_.now();
  ends_.push(slot, forever, positions_);
  for (const LinkId link : *flows_[slot].route) {
    links_[link].flows.push_back(slot);
    mark(link);
  }
  alarm_.set(engine_.now());
}

void EqualShares::mark(LinkId link) {
  if (!std::exchange(links_[link].has_changed, true)) changed_.push_back(link);
}

void EqualShares::trace_stepped(std::uint64_t link) {
  links_[link].is_watched = false;
  mark(link);
  alarm_.set(engine_.now());
}

void EqualShares::advance(Flow& flow, Time time) {
  const double bytes = std::min(flow.rate * (time - std::exchange(flow.updated, time)), flow.bytes_left);
  if (!(bytes > 0)) return;
  flow.bytes_left -= bytes;
  for (const LinkId link : *flow.route) loads_.add(link, bytes);
}

void EqualShares::catch_up() {
  if (engine_.now() < loads_.interval_end()) return;
  for (loads_.reach(engine_.now()); loads_.interval_end() <= engine_.now(); loads_.next_interval()) {
    for (const IndexedHeap::Entry& entry : ends_.entries()) advance(flows_[entry.id], loads_.interval_end());
  }
}

void EqualShares::wake(std::uint64_t /*unused*/) {
  catch_up();
  while (!ends_.empty() && Time(ends_.top().key) <= engine_.now()) {
    const std::uint32_t slot = ends_.top().id;
    ends_.erase(slot, positions_);
    advance(flows_[slot], engine_.now());
    for (const LinkId link : *flows_[slot].route) {
      std::erase(links_[link].flows, slot);
      mark(link);
    }
    delivered_.push_back(flows_[slot].message);
    flows_.remove(slot);
  }
  for (const Message& message : delivered_) message.delivered(message.tag);
  delivered_.clear();
  settle();
  alarm_.set(ends_.empty() ? Time::never() : Time(ends_.top().key));
}

void EqualShares::settle() {
  for (const LinkId id : changed_) {
    Link& link = links_[id];
    link.has_changed = false;
    for (const std::uint32_t slot : link.flows) {
      Flow& flow = flows_[slot];
      double rate = forever;
      for (const LinkId on : *flow.route) rate = std::min(rate, share(on, 0));
      if (rate == flow.rate) continue;
      advance(flow, engine_.now());
      flow.rate = rate;
      ends_.change(slot, rate > 0 ? engine_.now().seconds() + flow.bytes_left / rate : forever, positions_);
    }
    // A trace that repeats must not keep alive a run whose flows can never end.
    const Time change = link.bandwidth.until;
    const auto has_hope = [&](std::uint32_t slot) {
      return flows_[slot].rate > 0 || engine_.now() - flows_[slot].updated < 365 * day;
    };
    if (change == Time::never() || link.is_watched || std::ranges::none_of(link.flows, has_hope)) continue;
    link.is_watched = true;
    engine_.schedule(change, Phase::first, Callback::to<&EqualShares::trace_stepped>(this), id);
  }
  changed_.clear();
}

}  // namespace gridwright
