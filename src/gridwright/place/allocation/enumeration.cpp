#include <algorithm>

#include <gridwright/place/allocation/methods.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_nodes = 64;
constexpr std::size_t most_work = 2'000'000;

class Enumerator {
 public:
  explicit Enumerator(const ModuleGraph& graph)
      : graph_(graph),
        on_(graph.size()),
        held_(graph.size() + 1, Matrix(graph.capacity.rows(), graph.processors)),
        busy_(graph.size() + 1, graph.processors),
        still_to_pay_(graph.size() + 1) {
    for (std::size_t node = graph.execution.rows(); node-- > 0;) {
      still_to_pay_[node] = still_to_pay_[node + 1] + std::ranges::min(graph.execution[node]);
    }
  }

  Enumeration run() {
    extend(0, 0);
    result_.is_complete = work_ <= most_work;
    return result_;
  }

 private:
  void extend(std::int32_t node, double total) {
    const bool is_total = graph_.objective == Objective::total;
    const double least = is_total ? total + still_to_pay_[node] : std::ranges::max(busy_[node]);
    if (least >= best_cost_) return;
    if (node == std::ssize(on_)) {
      best_cost_ = least;
      result_.best = on_;
      return;
    }
    for (std::int32_t p = 0; std::cmp_less(p, graph_.processors) && work_ <= most_work; ++p) {
      ++work_;
      if (!graph_.fits(node, p, held_[node])) continue;
      work_ += graph_.links(node).size() + graph_.processors + held_[node].cells().size();
      on_[node] = p;
      graph_.hold(node, p, held_[node + 1] = held_[node]);
      const std::span<double> busy = busy_[node + 1];
      std::ranges::copy(busy_[node], busy.begin());
      double added = graph_.execution_cost(node, p);
      for (const Link& link : graph_.links(node)) {
        if (link.other > node) break;
        const double cost = graph_.exact_cost(link, p, on_[link.other]);
        added += cost;
        if (on_[link.other] != p) busy[on_[link.other]] += cost;
      }
      busy[p] += added;
      extend(node + 1, total + added);
    }
  }

  const ModuleGraph& graph_;
  Assignment on_;
  std::vector<Matrix> held_;  ///< Like `busy_`, as it stands before each node is placed.
  Matrix busy_;
  std::vector<double> still_to_pay_;
  double best_cost_ = impossible;
  std::size_t work_ = 0;
  Enumeration result_;
};

}  // namespace

Enumeration enumerate(const ModuleGraph& graph) {
  const bool is_small = graph.size() <= most_nodes && graph.capacity.cells().size() <= most_work / most_nodes;
  return is_small ? Enumerator(graph).run() : Enumeration();
}

}  // namespace gridwright
