#include <algorithm>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/property_map/function_property_map.hpp>

#include <gridwright/place/allocation/methods.hpp>

namespace gridwright {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Junction {
  boost::default_color_type side{};
  Traits::edge_descriptor reached_by;
  long depth = 0;
};

struct Pipe {
  double capacity = 0;
  double spare = 0;
  Traits::edge_descriptor reverse;
};

using Network = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Junction, Pipe>;

void connect(Network& network, std::size_t from, std::size_t to, double forward, double backward) {
  const auto there = boost::add_edge(from, to, Pipe{forward}, network).first;
  const auto back = boost::add_edge(to, from, Pipe{backward, 0, there}, network).first;
  network[there].reverse = back;
}

/// False if the deadline came first. Boost has no way to stop early, but keeps asking for reverse edges.
bool saturate(Network& network, std::size_t source, std::size_t sink, const Deadline& deadline) {
  struct OutOfTime {};
  std::size_t calls = 0;
  const auto reverse = boost::make_function_property_map<Traits::edge_descriptor>([&](Traits::edge_descriptor edge) {
    if (++calls % 65536 == 0 && deadline.passed()) throw OutOfTime();
    return network[edge].reverse;
  });
  try {
    boost::boykov_kolmogorov_max_flow(network, get(&Pipe::capacity, network), get(&Pipe::spare, network), reverse,
                                      get(&Junction::reached_by, network), get(&Junction::side, network),
                                      get(&Junction::depth, network), get(boost::vertex_index, network), source, sink);
  } catch (const OutOfTime&) {
    return false;
  }
  return true;
}

}  // namespace

std::string_view min_cut_obstacle(const ModuleGraph& graph) {
  if (graph.processors != 2) return "it needs exactly two processors";
  if (graph.objective != Objective::total) return "it minimises the total cost, not the busiest processor's";
  if (std::ranges::any_of(graph.capacity.cells(), [](double capacity) { return capacity != impossible; })) {
    return "it cannot keep limits, or modules apart";
  }
  const Matrix& distance = graph.distance;
  const double within = distance[0][0] + distance[1][1];
  const bool favours_sharing = within != impossible && within <= distance[0][1] + distance[1][0];
  return favours_sharing ? "" : "it needs traffic to cost no more within the processors than between them";
}

Cut min_cut(const ModuleGraph& graph, const Deadline& deadline) {
  const std::size_t source = graph.size();
  const std::size_t sink = source + 1;
  const double uncuttable = graph.prohibitive * static_cast<double>(graph.size());
  Network network(sink + 1);
  std::vector<double> extra_on_second(graph.size());
  for (std::int32_t node = 0; std::cmp_less(node, graph.size()); ++node) {
    extra_on_second[node] +=
        std::min(graph.execution_cost(node, 1), uncuttable) - std::min(graph.execution_cost(node, 0), uncuttable);
    for (const Link& link : graph.links(node)) {
      if (link.other < node) continue;
      const auto cost = [&](int here, int there) { return std::min(graph.exact_cost(link, here, there), uncuttable); };
      // What the link costs within the processors falls to its two ends, and the rest is paid if it is cut.
      const double within = (cost(0, 0) + cost(1, 1)) / 2;
      const double lean = std::min(cost(0, 1) - within, 0.0) - std::min(cost(1, 0) - within, 0.0);
      extra_on_second[node] += (cost(1, 1) - cost(0, 0)) / 2 - lean;
      extra_on_second[link.other] += (cost(1, 1) - cost(0, 0)) / 2 + lean;
      connect(network, node, link.other, std::max(0.0, cost(0, 1) - within - lean),
              std::max(0.0, cost(1, 0) - within + lean));
    }
  }
  for (std::size_t node = 0; node < graph.size(); ++node) {
    const double extra = extra_on_second[node];
    extra > 0 ? connect(network, source, node, extra, 0) : connect(network, node, sink, -extra, 0);
  }
  Cut cut{saturate(network, source, sink, deadline), Assignment(graph.size())};
  for (std::size_t node = 0; node < graph.size(); ++node)
    cut.on[node] = network[node].side == network[source].side ? 0 : 1;
  return cut;
}

}  // namespace gridwright
