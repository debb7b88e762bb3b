#pragma once

#include <unordered_map>
#include <vector>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/network/flow_model.hpp>
#include <gridwright/engine/network/load_log.hpp>
#include <gridwright/engine/network/max_min.hpp>
#include <gridwright/engine/network/shared_links.hpp>
#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {

struct FlowRules {
  FlowModel model = flow_models.front();
  bool reroutes = false;  ///< Whether a flow looks for another route when a link is down.
  std::size_t load_intervals = 64;
};

/// Transfers as flows that share the links of a platform, which must outlive it.
class FlowNetwork final : public SharedLinks {
 public:
  FlowNetwork(Engine& engine, const Platform& platform, const FlowRules& rules);

  void send(const Message& message) override;
  [[nodiscard]] double probe(Endpoint from, Endpoint to) override;

  [[nodiscard]] std::size_t flows_in_progress() const override { return flows_.size(); }
  [[nodiscard]] LinkLoads take_loads() override { return loads_.take(); }

 private:
  enum class Stage : std::uint8_t { over, waiting, sending };

  struct Flow {
    Message message;
    Stage stage = Stage::over;
    std::uint32_t departure = 0;  ///< Counts up, so that a note about an earlier flow in this slot is known as such.
    double bytes_left = 0;        ///< As far as the load log has heard.
    double narrowest = 0;         ///< Of its links, when it set off.
    EventId end_of_wait{};
    MaxMin::FlowId share = 0;
    std::vector<LinkId> route;
    std::vector<LinkId> route_back;
  };

  /// A link, or a node's number plus the number of links.
  using Part = std::uint32_t;

  /// The flows that depend on a part which varies: slots, and their departures. While there are any, its next change is
  /// an event.
  using Watchers = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  [[nodiscard]] double bandwidth(LinkId link) const;
  [[nodiscard]] double capacity(LinkId link) const;
  [[nodiscard]] Seconds latency(const std::vector<LinkId>& route) const;
  [[nodiscard]] bool is_down(Part part) const;
  [[nodiscard]] Part part_of(Endpoint node) const { return platform_.links().size() + node; }
  [[nodiscard]] const Platform::Trace& state_of(Part part) const;
  [[nodiscard]] Time next_change(Part part) const;
  [[nodiscard]] bool is_fat(LinkId link) const { return platform_.links()[link].sharing == LinkSharing::fat_pipe; }
  bool find_route(Endpoint from, Endpoint to, std::vector<LinkId>& route);

  void depart(std::uint32_t slot);
  void begin_sending(std::uint64_t slot);
  void demand(LinkId link, double load);
  void stop(Flow& flow, double left);
  void fail(std::uint64_t slot);
  void wake(std::uint64_t /*unused*/);
  void watch(Part part, std::uint32_t slot);
  void part_changed(std::uint64_t part);

  void catch_up();
  void log_all(Time time);
  void log_progress(Flow& flow, double left);
  [[nodiscard]] double bytes_left(const Flow& flow, Time time) const;

  Engine& engine_;
  const Platform& platform_;
  FlowRules rules_;
  bool has_varying_links_;
  bool has_failing_hosts_;
  RouteFinder routes_;
  MaxMin shares_;
  LoadLog loads_;
  Slots<Flow> flows_;
  std::vector<std::uint32_t> flows_on_;  ///< Sending, by link.
  std::unordered_map<Part, Watchers> watchers_;
  std::vector<MaxMin::Demand> demands_;
  std::vector<Message> delivered_;
  std::vector<LinkId> probed_route_;
  Alarm alarm_;
};

}  // namespace gridwright
