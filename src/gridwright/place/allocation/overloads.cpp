#include <gridwright/place/allocation/overloads.hpp>
#include <gridwright/place/chance.hpp>

namespace gridwright {

Overloads::Overloads(const ModuleGraph& graph, const Assignment& on, double fine)
    : graph_(graph), fine_(fine), excess_(graph.capacity), rate_(graph.capacity) {
  for (std::size_t resource = 0; resource < excess_.rows(); ++resource) {
    for (double& excess : excess_[resource]) excess = -excess;
    std::ranges::fill(rate_[resource], fine / graph.mean_need[resource]);
  }
  for (std::size_t node = 0; node < on.size(); ++node) graph.hold(node, on[node], excess_);
}

double Overloads::swap_change(std::int32_t node, std::int32_t here, std::int32_t other, std::int32_t there) const {
  const std::vector<Need>& leaving = graph_.needs[node];
  const std::vector<Need>& arriving = graph_.needs[other];
  double sum = 0;
  for (auto out = leaving.begin(), in = arriving.begin(); out != leaving.end() || in != arriving.end();) {
    const std::int32_t resource =
        std::min(out == leaving.end() ? INT32_MAX : out->resource, in == arriving.end() ? INT32_MAX : in->resource);
    double net = 0;
    if (out != leaving.end() && out->resource == resource) net -= (out++)->amount;
    if (in != arriving.end() && in->resource == resource) net += (in++)->amount;
    sum += change(resource, here, net) + change(resource, there, -net);
  }
  return sum;
}

bool Overloads::review(double progress) {
  const bool is_ending = progress > 0.8;
  const double rise = is_ending ? 1.3 : 1.05;
  const double fall = is_ending ? 1 : 0.99;
  // A rising floor leaves little overload for the ending to squeeze out.
  const double least = geometric(0.1, 2, progress);
  bool is_kept = true;
  for (std::size_t resource = 0; resource < excess_.rows(); ++resource) {
    const double usual = fine_ / graph_.mean_need[resource];
    for (std::size_t p = 0; p < graph_.processors; ++p) {
      const bool is_over = excess_[resource][p] > 0;
      is_kept = is_kept && !is_over;
      rate_[resource][p] = std::clamp(rate_[resource][p] * (is_over ? rise : fall), usual * least, usual * 1e9);
    }
  }
  return is_kept;
}

void evict(const ModuleGraph& graph, Assignment& on) {
  Matrix held(graph.capacity.rows(), graph.processors);
  std::vector<std::size_t> homeless;
  for (std::size_t node = 0; node < on.size(); ++node) {
    graph.fits(node, on[node], held) ? graph.hold(node, on[node], held) : homeless.push_back(node);
  }
  for (const std::size_t node : homeless) {
    std::pair<double, std::int32_t> nearest{impossible, on[node]};
    for (std::int32_t p = 0; std::cmp_less(p, graph.processors); ++p) {
      if (graph.fits(node, p, held)) nearest = std::min(nearest, {graph.finite_distance[on[node]][p], p});
    }
    graph.hold(node, on[node] = nearest.second, held);
  }
}

}  // namespace gridwright
