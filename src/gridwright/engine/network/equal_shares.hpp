#pragma once

#include <vector>

#include <gridwright/core/slots.hpp>
#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/network/indexed_heap.hpp>
#include <gridwright/engine/network/load_log.hpp>
#include <gridwright/engine/network/shared_links.hpp>
#include <gridwright/model/platform/widest_routes.hpp>

namespace gridwright {

/// OptorSim's network: each link is divided equally among its flows, and a flow runs at the least of its shares. What
/// it cannot use goes to no other. A flow stands still while a link is down.
/// A flow's start or end costs time in proportion to the flows that it shares a link with.
class EqualShares final : public SharedLinks {
 public:
  /// The platform must outlive this.
  EqualShares(Engine& engine, const Platform& platform, std::size_t load_intervals);

  void send(const Message& message) override;
  [[nodiscard]] double probe(Endpoint from, Endpoint to) override;

  [[nodiscard]] std::size_t flows_in_progress() const override { return flows_.size(); }
  [[nodiscard]] LinkLoads take_loads() override { return loads_.take(); }

 private:
  struct Flow {
    Message message;
    const std::vector<LinkId>* route;
    double bytes_left;
    double rate = 0;
    Time updated;
  };

  struct Link {
    std::vector<std::uint32_t> flows;
    TraceStep bandwidth{0, Time::dawn()};
    bool is_watched = false;  ///< Whether its next change is an event.
    bool has_changed = false;
  };

  [[nodiscard]] double share(LinkId link, std::size_t more_flows);
  void begin_sending(std::uint64_t slot);
  void mark(LinkId link);
  void trace_stepped(std::uint64_t link);
  void advance(Flow& flow, Time time);
  void catch_up();
  void wake(std::uint64_t /*unused*/);
  void settle();

  Engine& engine_;
  const Platform& platform_;
  WidestRoutes routes_;
  LoadLog loads_;
  std::vector<Link> links_;
  std::vector<LinkId> changed_;
  Slots<Flow> flows_;
  IndexedHeap ends_;
  IndexedHeap::Positions positions_;
  std::vector<Message> delivered_;
  Alarm alarm_;
};

}  // namespace gridwright
