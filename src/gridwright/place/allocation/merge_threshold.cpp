#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include <gridwright/core/lists.hpp>
#include <gridwright/place/allocation/methods.hpp>
#include <gridwright/place/chance.hpp>

namespace gridwright {
namespace {

struct Cluster {
  std::vector<std::int32_t> nodes;
  std::map<std::int32_t, double> needs;    ///< By resource.
  std::map<std::int32_t, double> traffic;  ///< By other cluster.
  std::vector<bool> is_allowed;            ///< By processor; empty if nothing is forbidden.
};

class Merger {
 public:
  Merger(const ModuleGraph& graph, const Deadline& deadline)
      : graph_(graph),
        deadline_(deadline),
        on_(graph.size(), -1),
        held_(graph.capacity.rows(), graph.processors),
        busy_(graph.processors) {}

  Assignment run(std::size_t threshold) {
    std::vector<Cluster> clusters = merged();
    std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& cluster) { return cluster.nodes.size(); });
    std::vector<std::int32_t> left_over;
    for (const Cluster& cluster : clusters) {
      if (!place(cluster)) append_all(left_over, cluster.nodes);
    }
    for (const std::int32_t node : left_over) {
      if (!place(singleton(node))) put(node, 0);
    }
    shed(threshold > 0 ? threshold : (graph_.node_of.size() + graph_.processors - 1) / graph_.processors);
    return on_;
  }

 private:
  [[nodiscard]] Cluster singleton(std::int32_t node) const {
    Cluster cluster{{node}};
    for (const auto& [resource, amount] : graph_.needs[node]) cluster.needs[resource] = amount;
    for (const Link& link : graph_.links(node)) cluster.traffic[link.other] = link.out + link.in;
    for (std::size_t p = 0; p < graph_.execution.columns(); ++p) {
      cluster.is_allowed.push_back(graph_.execution[node][p] != impossible);
    }
    return cluster;
  }

  [[nodiscard]] bool fits(const Cluster& cluster, std::size_t p) const {
    return (cluster.is_allowed.empty() || cluster.is_allowed[p]) && std::ranges::all_of(cluster.needs, [&](auto need) {
             return held_[need.first][p] + need.second <= graph_.capacity[need.first][p];
           });
  }

  /// Gives `kept` the needs of both, if some processor could hold them.
  bool pool_needs(Cluster& kept, const Cluster& gone) const {
    Cluster both{.needs = kept.needs, .is_allowed = kept.is_allowed};
    for (const auto& [resource, amount] : gone.needs) both.needs[resource] += amount;
    for (std::size_t p = 0; p < both.is_allowed.size(); ++p)
      both.is_allowed[p] = both.is_allowed[p] && gone.is_allowed[p];
    for (std::size_t p = 0; p < graph_.processors; ++p) {
      if (!fits(both, p)) continue;
      kept.needs = std::move(both.needs);
      kept.is_allowed = std::move(both.is_allowed);
      return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<Cluster> merged() const {
    std::vector<Cluster> clusters;
    std::priority_queue<std::tuple<double, std::int32_t, std::int32_t>> heaviest;
    for (const std::int32_t node : in_order(graph_.size())) {
      for (const auto& [other, volume] : clusters.emplace_back(singleton(node)).traffic) {
        if (other > node) heaviest.emplace(volume, node, other);
      }
    }
    for (std::size_t count = clusters.size(); count > graph_.processors && !heaviest.empty() && !deadline_.passed();) {
      auto [volume, kept, gone] = heaviest.top();
      heaviest.pop();
      const auto current = clusters[kept].traffic.find(gone);
      if (current == clusters[kept].traffic.end() || current->second != volume) continue;
      if (clusters[kept].nodes.size() < clusters[gone].nodes.size()) std::swap(kept, gone);
      if (!pool_needs(clusters[kept], clusters[gone])) continue;
      const Cluster absorbed = std::exchange(clusters[gone], {});
      clusters[kept].nodes.insert(clusters[kept].nodes.end(), absorbed.nodes.begin(), absorbed.nodes.end());
      for (const auto& [other, more] : absorbed.traffic) {
        clusters[other].traffic.erase(gone);
        if (other != kept)
          heaviest.emplace(clusters[other].traffic[kept] = clusters[kept].traffic[other] += more, kept, other);
      }
      --count;
    }
    std::erase_if(clusters, [](const Cluster& cluster) { return cluster.nodes.empty(); });
    return clusters;
  }

  /// With the traffic to the nodes that are placed.
  [[nodiscard]] double cost_on(std::int32_t node, std::size_t p) const {
    double cost = graph_.execution_cost(node, p);
    for (const Link& link : graph_.links(node)) {
      if (on_[link.other] >= 0) cost += graph_.finite_cost(link, p, on_[link.other]);
    }
    return cost;
  }

  void put(std::int32_t node, std::int32_t p) {
    if (on_[node] >= 0) graph_.hold(node, on_[node], held_, -1);
    graph_.hold(node, on_[node] = p, held_);
  }

  bool place(const Cluster& cluster) {
    double least = impossible;
    std::int32_t best = -1;
    for (std::int32_t p = 0; std::cmp_less(p, graph_.processors); ++p) {
      if (!fits(cluster, p)) continue;
      double cost = graph_.objective == Objective::bottleneck ? busy_[p] : 0;
      for (const std::int32_t node : cluster.nodes) cost += cost_on(node, p);
      if (cost < least) std::tie(least, best) = std::pair(cost, p);
    }
    if (best < 0) return false;
    busy_[best] = least;
    for (const std::int32_t node : cluster.nodes) put(node, best);
    return true;
  }

  /// Always makes the cheapest move from a processor above the threshold to one that stays within it.
  void shed(std::size_t threshold) {
    std::vector<std::size_t> modules(graph_.size());
    std::vector<std::size_t> counts(graph_.processors);
    for (const std::int32_t node : graph_.node_of) ++modules[node], ++counts[on_[node]];
    using Move = std::tuple<double, std::int32_t, std::int32_t>;
    const auto cheapest_move = [&](std::int32_t node) {
      Move best{impossible, node, -1};
      if (counts[on_[node]] <= threshold || deadline_.passed()) return best;
      const double now = cost_on(node, on_[node]);
      for (std::int32_t p = 0; std::cmp_less(p, graph_.processors); ++p) {
        if (counts[p] + modules[node] > threshold || !graph_.fits(node, p, held_)) continue;
        best = std::min(best, Move{cost_on(node, p) - now, node, p});
      }
      return best;
    };
    std::priority_queue<Move, std::vector<Move>, std::greater<>> moves;
    const auto consider = [&](const Move& move) {
      if (std::get<2>(move) >= 0) moves.push(move);
    };
    for (const std::int32_t node : in_order(graph_.size())) consider(cheapest_move(node));
    while (!moves.empty()) {
      const Move planned = moves.top();
      moves.pop();
      const auto [cost, node, to] = planned;
      if (const Move current = cheapest_move(node); current != planned) {
        consider(current);
        continue;
      }
      counts[on_[node]] -= modules[node];
      counts[to] += modules[node];
      put(node, to);
    }
  }

  const ModuleGraph& graph_;
  const Deadline& deadline_;
  Assignment on_;
  Matrix held_;
  std::vector<double> busy_;
};

}  // namespace

Assignment merge_threshold(const ModuleGraph& graph, std::size_t threshold, const Deadline& deadline) {
  return Merger(graph, deadline).run(threshold);
}

}  // namespace gridwright
