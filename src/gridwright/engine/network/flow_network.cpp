#include <algorithm>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/engine/network/flow_network.hpp>

namespace gridwright {
namespace {

/// From a host to itself, unless the platform says otherwise.
constexpr double loopback_bandwidth = 1e10;

/// In a tie a flow's cap binds before a fat pipe, and a fat pipe before a shared link.
constexpr double cap_precedence = 1 - 1e-9;
constexpr double fat_pipe_precedence = 1 - 1e-10;

}  // namespace

FlowNetwork::FlowNetwork(Engine& engine, const Platform& platform, const FlowRules& rules)
    : engine_(engine),
      platform_(platform),
      rules_(rules),
      has_varying_links_(std::ranges::any_of(platform.links(), &Platform::Link::varies)),
      has_failing_hosts_(std::ranges::any_of(
          platform.nodes(), [](const Platform::Node& node) { return node.host.state_trace != nullptr; })),
      routes_(platform),
      shares_(platform.links().size()),
      loads_(platform.links().size(), rules.load_intervals),
      flows_on_(platform.links().size()),
      alarm_(engine, Phase::last, Callback::to<&FlowNetwork::wake>(this)) {}

double FlowNetwork::bandwidth(LinkId link) const {
  return step_of(platform_.links()[link].bandwidth_trace, engine_.now(), platform_.links()[link].bandwidth).value;
}

double FlowNetwork::capacity(LinkId link) const { return bandwidth(link) * (is_fat(link) ? fat_pipe_precedence : 1); }

Seconds FlowNetwork::latency(const std::vector<LinkId>& route) const {
  Seconds sum = 0;
  for (const LinkId link : route) {
    sum += step_of(platform_.links()[link].latency_trace, engine_.now(), platform_.links()[link].latency).value;
  }
  return sum;
}

const Platform::Trace& FlowNetwork::state_of(Part part) const {
  return part < part_of(0) ? platform_.links()[part].state_trace
                           : platform_.nodes()[part - part_of(0)].host.state_trace;
}

bool FlowNetwork::is_down(Part part) const { return step_of(state_of(part), engine_.now(), 1).value == 0; }

Time FlowNetwork::next_change(Part part) const {
  const auto until = [this](const Platform::Trace& trace) { return step_of(trace, engine_.now(), 0).until; };
  if (part >= part_of(0)) return until(state_of(part));
  const Platform::Link& link = platform_.links()[part];
  return std::min({until(link.bandwidth_trace), until(link.latency_trace), until(link.state_trace)});
}

bool FlowNetwork::find_route(Endpoint from, Endpoint to, std::vector<LinkId>& route) {
  if (has_failing_hosts_ && (is_down(part_of(from)) || is_down(part_of(to)))) return false;
  if (!routes_.find(from, to, route)) return false;
  const auto is_cut = [this](LinkId link) { return is_down(link); };
  if (!has_varying_links_ || std::ranges::none_of(route, is_cut)) return true;
  return rules_.reroutes && routes_.find(from, to, route, is_cut);
}

void FlowNetwork::send(const Message& message) {
  const std::uint32_t slot = flows_.acquire();
  flows_[slot].message = message;
  flows_[slot].bytes_left = message.bytes;
  depart(slot);
}

double FlowNetwork::probe(Endpoint from, Endpoint to) {
  std::vector<LinkId>& route = probed_route_;
  if (!find_route(from, to, route)) return 0;
  double rate = route.empty() ? loopback_bandwidth : rules_.model.window / (2 * latency(route));
  for (const LinkId link : route) rate = std::min(rate, bandwidth(link) / (is_fat(link) ? 1 : flows_on_[link] + 1));
  return rate * rules_.model.bandwidth_factor;
}

void FlowNetwork::depart(std::uint32_t slot) {
  Flow& flow = flows_[slot];
  ++flow.departure;
  if (!find_route(flow.message.from, flow.message.to, flow.route)) {
    engine_.schedule(engine_.now(), Phase::normal, Callback::to<&FlowNetwork::fail>(this), slot);
    return;
  }
  if (rules_.model.cross_traffic == 0 || !find_route(flow.message.to, flow.message.from, flow.route_back)) {
    flow.route_back.clear();
  }
  flow.narrowest = flow.route.empty() ? loopback_bandwidth : forever;
  for (const LinkId link : flow.route) flow.narrowest = std::min(flow.narrowest, bandwidth(link));
  if (has_varying_links_) {
    for (const LinkId link : flow.route) watch(link, slot);
    for (const LinkId link : flow.route_back) watch(link, slot);
  }
  if (has_failing_hosts_) {
    watch(part_of(flow.message.from), slot);
    watch(part_of(flow.message.to), slot);
  }
  flow.stage = Stage::waiting;
  flow.end_of_wait = engine_.schedule(engine_.now() + rules_.model.latency_factor * latency(flow.route), Phase::normal,
                                      Callback::to<&FlowNetwork::begin_sending>(this), slot);
}

void FlowNetwork::demand(LinkId link, double load) {
  const auto known = std::ranges::find(demands_, link, &MaxMin::Demand::link);
  if (known == demands_.end()) return demands_.push_back({link, capacity(link), load, is_fat(link)});
  known->load = known->is_fat_pipe ? std::max(known->load, load) : known->load + load;
}

void FlowNetwork::begin_sending(std::uint64_t slot) {
  catch_up();
  Flow& flow = flows_[slot];
  const FlowModel& model = rules_.model;
  const Seconds delay = latency(flow.route);
  double penalty = delay;
  demands_.clear();
  for (const LinkId link : flow.route) {
    demand(link, 1);
    penalty += model.weight_bytes / bandwidth(link);
    ++flows_on_[link];
    if (!has_varying_links_ && !is_fat(link)) loads_.expect(link, flow.bytes_left, bandwidth(link), engine_.now());
  }
  for (const LinkId link : flow.route_back) demand(link, model.cross_traffic);

  double cap = flow.narrowest;
  if (delay > 0) cap = model.window < forever ? std::min(cap, model.window / (2 * delay)) : forever;
  // Where every flow has a cap, none can fill a steady fat pipe before it meets that.
  std::erase_if(demands_, [&](const MaxMin::Demand& on) {
    const bool is_only_a_cap = on.is_fat_pipe && model.window < forever && !platform_.links()[on.link].bandwidth_trace;
    if (is_only_a_cap) cap = std::min(cap, bandwidth(on.link) / on.load);
    return is_only_a_cap;
  });
  // Most caps only repeat what the narrowest link enforces anyway.
  if (std::ranges::any_of(demands_, &MaxMin::Demand::is_fat_pipe)) {
    cap *= cap_precedence;
  } else if (std::ranges::any_of(flow.route, [&](LinkId link) {
               return !is_fat(link) && platform_.links()[link].bandwidth <= cap &&
                      !platform_.links()[link].bandwidth_trace;
             })) {
    cap = forever;
  }
  flow.stage = Stage::sending;
  flow.share = shares_.add(demands_, delay > 0 ? 1 / penalty : 1, cap, flow.bytes_left / model.bandwidth_factor, slot);
  alarm_.set(engine_.now());
}

void FlowNetwork::stop(Flow& flow, double left) {
  log_progress(flow, left);
  shares_.remove(flow.share);
  for (const LinkId link : flow.route) --flows_on_[link];
  flow.stage = Stage::over;
}

void FlowNetwork::fail(std::uint64_t slot) {
  const Message message = flows_[slot].message;
  flows_.remove(slot);
  message.failed(message.tag);
}

void FlowNetwork::wake(std::uint64_t /*unused*/) {
  catch_up();
  shares_.settle();
  while (shares_.next_due() <= engine_.now()) {
    const std::uint32_t slot = shares_.next_tag();
    stop(flows_[slot], 0);
    delivered_.push_back(flows_[slot].message);
    flows_.remove(slot);
  }
  shares_.settle();
  alarm_.set(shares_.next_due());
  for (const Message& message : delivered_) message.delivered(message.tag);
  delivered_.clear();
}

void FlowNetwork::watch(Part part, std::uint32_t slot) {
  const Time change = next_change(part);
  if (change == Time::never()) return;
  Watchers& watchers = watchers_[part];
  if (watchers.empty()) engine_.schedule(change, Phase::first, Callback::to<&FlowNetwork::part_changed>(this), part);
  const std::pair watcher(slot, flows_[slot].departure);
  if (watchers.empty() || watchers.back() != watcher) watchers.push_back(watcher);
}

void FlowNetwork::part_changed(std::uint64_t part) {
  // A flow that ends just now is not affected.
  wake(0);
  const bool is_link = part < part_of(0);
  if (is_link) shares_.set_capacity(part, capacity(part));
  for (const auto& [slot, departure] : std::exchange(watchers_[part], {})) {
    Flow& flow = flows_[slot];
    if (flow.stage == Stage::over || flow.departure != departure) continue;
    const bool was_sending = flow.stage == Stage::sending;
    if (was_sending) stop(flow, bytes_left(flow, engine_.now()));
    if (is_down(part) && (!is_link || contains(flow.route, part))) {
      engine_.cancel(flow.end_of_wait);
      flow.stage = Stage::over;
      depart(slot);
      continue;
    }
    watch(part, slot);
    if (was_sending) begin_sending(slot);
  }
  alarm_.set(engine_.now());
}

void FlowNetwork::catch_up() {
  const Time now = engine_.now();
  shares_.set_time(now);
  if (now < loads_.interval_end()) return;
  for (loads_.reach(now); loads_.interval_end() <= now; loads_.next_interval()) log_all(loads_.interval_end());
}

void FlowNetwork::log_all(Time time) {
  for (std::uint32_t slot = 0; flows_.size() > 0 && slot < flows_.all().size(); ++slot) {
    if (flows_[slot].stage == Stage::sending) log_progress(flows_[slot], bytes_left(flows_[slot], time));
  }
}

double FlowNetwork::bytes_left(const Flow& flow, Time time) const {
  return std::min(shares_.amount_left(flow.share, time) * rules_.model.bandwidth_factor, flow.bytes_left);
}

void FlowNetwork::log_progress(Flow& flow, double left) {
  const double bytes = std::exchange(flow.bytes_left, left) - left;
  if (bytes <= 0) return;
  for (const LinkId link : flow.route) loads_.add(link, bytes);
}

}  // namespace gridwright
