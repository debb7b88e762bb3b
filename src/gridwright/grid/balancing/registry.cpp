#include <array>

#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {

std::span<const BalancerKind> balancer_kinds() {
  static const auto kinds = std::to_array<BalancerKind>({
      {"best-of-d", Sight::loads, Action::places, configure_best_of},
      {"none", Sight::nothing, Action::places, configure_none},
      {"random", Sight::loads, Action::places, configure_random},
      {"shortest", Sight::loads, Action::places, configure_shortest},
      {"sender", Sight::loads, Action::places, configure_sender},
      {"receiver", Sight::loads, Action::moves, configure_receiver},
      {"symmetric", Sight::loads, Action::both, configure_symmetric},
      {"diffusion", Sight::neighbours, Action::moves, configure_diffusion},
      {"dimension-exchange", Sight::neighbours, Action::moves, configure_dimension_exchange},
      {"gradient", Sight::neighbours, Action::moves, configure_gradient},
      {"adaptive", Sight::loads, Action::both, configure_adaptive},
      {"genetic", Sight::queues, Action::reassigns, configure_genetic},
      {"rr", Sight::connections, Action::places, configure_rr},
      {"wrr", Sight::connections, Action::places, configure_wrr},
      {"lc", Sight::connections, Action::places, configure_lc},
      {"wlc", Sight::connections, Action::places, configure_wlc},
      {"sed", Sight::connections, Action::places, configure_sed},
      {"nq", Sight::connections, Action::places, configure_nq},
  });
  return kinds;
}

BalancerMaker configure_none(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<Balancer>(); };
}

double Parameters::level(std::string_view name, double tasks, double utilization) const {
  if (index != LoadIndex::utilization) return own.number_or(name, tasks);
  const double share = own.number_or(name, utilization);
  if (share >= 1) throw own.error(name, "a utilization stays below 1; give a share such as 0.8");
  return share;
}

}  // namespace gridwright::balancing
