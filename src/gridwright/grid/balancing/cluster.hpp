#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/grid/balancing/control.hpp>
#include <gridwright/grid/balancing/courier.hpp>
#include <gridwright/grid/balancing/information.hpp>

namespace gridwright::balancing {

/// The nodes and balancers of one run. It takes each task from its arrival, past whoever decides, to its end.
class BalancedCluster {
 public:
  /// The setup must outlive this.
  BalancedCluster(Engine& engine, Ledger& ledger, const Setup& setup);
  BalancedCluster(const BalancedCluster&) = delete;
  BalancedCluster& operator=(const BalancedCluster&) = delete;
  ~BalancedCluster() = default;

  void arrive(std::uint64_t job);

  /// Call it once, when the run is over.
  [[nodiscard]] Record close();

 private:
  friend class View;

  struct Group {
    Group(BalancedCluster& cluster, std::uint32_t number);

    View view;
    std::unique_ptr<Balancer> balancer;
    Desk desk;
  };

  [[nodiscard]] Task& task(Slot slot) { return nodes_.tasks()[slot]; }
  [[nodiscard]] Endpoint endpoint(NodeId node) const { return setup_.nodes[node].endpoint; }
  [[nodiscard]] bool is_busy() { return nodes_.tasks().size() > stranded_.size(); }
  [[nodiscard]] bool can_decide() const { return setup_.control.kind != Control::central || top_.is_open(); }

  void submit(Slot slot);
  void seek_decision(std::uint64_t slot);
  void choose_group(std::uint64_t slot);
  void decide(std::uint64_t slot);
  void move(Slot slot, NodeId to, Seconds delay);
  void set_off(Slot slot, Seconds delay);
  void land(std::uint64_t slot);
  void join(std::uint64_t slot);
  void finished(std::uint64_t slot);
  void end(std::uint64_t slot);
  void close_run(const Task& task);
  void rebalance(std::uint64_t /*unused*/);
  void node_changed(std::uint64_t node);

  // In service.cpp.
  void send_request(const ServiceSetup& service, Slot slot);
  void dispatch(const ServiceSetup& service, Slot slot, Seconds delay);
  void send_reply(const ServiceSetup& service, Slot slot);
  void forget_connection(std::uint64_t node);

  // In failures.cpp.
  void begin_failures();
  [[nodiscard]] bool goes_on();
  void check_node(std::uint64_t node);
  void fail_node(NodeId node);
  bool lose_run(Slot slot);
  bool divert(Slot slot);
  NodeId random_usable_node();

  Engine& engine_;
  Ledger& ledger_;
  const Setup& setup_;
  Record record_;
  Random random_;
  Nodes nodes_;
  Information information_;
  Courier courier_;
  Desk top_;
  std::deque<Group> groups_;
  std::optional<Ticker> rounds_;
  std::optional<Failover> failover_;
  std::vector<SiteAvailability> availability_;
  std::vector<Slot> stranded_;       ///< Tasks that found every node down.
  Time last_change_ = Time::dawn();  ///< The last arrival of the workload, or a later end.
};

}  // namespace gridwright::balancing
