#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/grid/balancing/view.hpp>

namespace gridwright::balancing {

/// Decides where tasks run. Each group of nodes has one, which overrides whichever of these it needs.
class Balancer {
 public:
  virtual ~Balancer() = default;

  /// Before the first task. Throws InputError if the nodes do not suit it.
  virtual void begin(View& /*view*/) {}

  /// The node for a task that has arrived at `origin`, and does not yet count in its load.
  virtual NodeId place(View& /*view*/, Row /*task*/, NodeId origin) { return origin; }

  /// A task has finished at this node, and no longer counts in its load.
  virtual void finished(View& /*view*/, NodeId /*node*/) {}

  /// Called once in every `period()`, except while the cluster is empty.
  virtual void rebalance(View& /*view*/) {}
  [[nodiscard]] virtual Seconds period() const { return forever; }

  /// Counts of its own for the summary, which adds up those of the groups.
  [[nodiscard]] virtual Datum counts() const { return {}; }
};

/// Makes a fresh balancer, on any thread.
using BalancerMaker = std::function<std::unique_ptr<Balancer>()>;

/// What a balancer reads its parameters from.
struct Parameters {
  Scope own;        ///< The `balancing` table, or a stage of the adaptive policy.
  Scope balancing;  ///< The table, in either case.
  LoadIndex index;
  bool is_stage = false;

  /// A level of load, whose default depends on whether loads count tasks or are a utilization.
  [[nodiscard]] double level(std::string_view name, double tasks, double utilization) const;
};

/// Reads the parameters once, through the balancer's constructor, and hands out copies.
template <class Policy>
BalancerMaker configured(const Parameters& parameters) {
  return [prototype = Policy(parameters)] { return std::make_unique<Policy>(prototype); };
}

/// What a balancer goes by. It decides which settings have an effect, and which controls are possible.
enum class Sight : std::uint8_t {
  nothing,
  loads,        ///< Of any node, by probes or reports.
  neighbours,   ///< Their loads, exchanged once a period.
  connections,  ///< A director's own counts, and the weights. Needs a central balancer.
  queues,       ///< Every waiting task. Needs a central balancer.
};

/// What a balancer does to tasks, which decides the same.
enum class Action : std::uint8_t {
  places,     ///< Only as they arrive.
  reassigns,  ///< Only while they wait.
  moves,      ///< While they wait or run.
  both,       ///< Places and moves.
};

struct BalancerKind {
  std::string_view name;
  Sight sight;
  Action action;
  std::function<BalancerMaker(const Parameters&)> configure;

  [[nodiscard]] bool is_central() const { return sight >= Sight::connections; }
};

/// The built-in balancers; the first is the default.
std::span<const BalancerKind> balancer_kinds();

BalancerMaker configure_none(const Parameters& parameters);
BalancerMaker configure_random(const Parameters& parameters);
BalancerMaker configure_best_of(const Parameters& parameters);
BalancerMaker configure_shortest(const Parameters& parameters);
BalancerMaker configure_sender(const Parameters& parameters);
BalancerMaker configure_receiver(const Parameters& parameters);
BalancerMaker configure_symmetric(const Parameters& parameters);
BalancerMaker configure_diffusion(const Parameters& parameters);
BalancerMaker configure_dimension_exchange(const Parameters& parameters);
BalancerMaker configure_gradient(const Parameters& parameters);
BalancerMaker configure_adaptive(const Parameters& parameters);
BalancerMaker configure_genetic(const Parameters& parameters);
BalancerMaker configure_rr(const Parameters& parameters);
BalancerMaker configure_wrr(const Parameters& parameters);
BalancerMaker configure_lc(const Parameters& parameters);
BalancerMaker configure_wlc(const Parameters& parameters);
BalancerMaker configure_sed(const Parameters& parameters);
BalancerMaker configure_nq(const Parameters& parameters);

}  // namespace gridwright::balancing
