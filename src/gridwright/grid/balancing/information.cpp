#include <gridwright/grid/balancing/information.hpp>

namespace gridwright::balancing {

Information::Information(Engine& engine, const Setup& setup, const Nodes& nodes, Record& record,
                         std::function<bool()> is_busy)
    : engine_(engine),
      setup_(setup),
      nodes_(nodes),
      record_(record),
      is_busy_(std::move(is_busy)),
      ticker_(engine, setup.begin, is_reported() ? setup.information.report_interval : forever, Phase::first,
              Callback::to<&Information::report>(this)) {
  if (is_reported()) known_ = measure();
}

Information::Loads Information::measure() const {
  Loads loads{std::vector<double>(setup_.nodes.size()), std::vector<double>(setup_.groups.size())};
  for (NodeId node = 0; node < loads.nodes.size(); ++node) loads.nodes[node] = nodes_.load(node);
  for (std::uint32_t group = 0; group < loads.groups.size(); ++group) loads.groups[group] = nodes_.group_load(group);
  return loads;
}

void Information::wake() {
  if (!ticker_.wind()) return;
  known_ = measure();
  ++rounds_;
}

void Information::report(std::uint64_t /*unused*/) {
  under_way_.push_back(measure());
  engine_.schedule(engine_.now() + setup_.network.latency, Phase::first, Callback::to<&Information::deliver>(this));
  if (!is_busy_()) return;
  ticker_.wind();
  if (setup_.control.kind == Control::two_level) record_.messages += setup_.groups.size();
  record_.messages += setup_.control.kind == Control::distributed ? setup_.groups.front().arcs() : nodes_.usable();
}

void Information::deliver(std::uint64_t /*unused*/) {
  known_ = std::move(under_way_.front());
  under_way_.pop_front();
  ++rounds_;
}

}  // namespace gridwright::balancing
