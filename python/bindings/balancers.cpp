#include <gridwright/core/text.hpp>

#include "policy.hpp"

namespace gridwright::python {
namespace {

using balancing::Balancer;
using balancing::View;
using Node = balancing::NodeId;
using LentView = Lent<View>;

class PythonBalancer final : public Balancer {
 public:
  PythonBalancer(py::handle entry, const OwnParameters& parameters) : instance_(entry, parameters) {
    call_back([this] {
      nodes_.open(instance_);
      begin_ = instance_.method("begin");
      place_ = instance_.method("place");
      finished_ = instance_.method("finished");
      rebalance_ = instance_.method("rebalance");
    });
  }

  void begin(View& view) override {
    if (begin_) call_back([&] { ask(begin_, view); });
  }

  Node place(View& view, Row task, Node origin) override {
    return place_ ? call_back([&] { return instance_.index(ask(place_, view, task, origin), "place"); }) : origin;
  }

  void finished(View& view, Node node) override {
    if (finished_) call_back([&] { ask(finished_, view, node); });
  }

  void rebalance(View& view) override {
    call_back([&] { ask(rebalance_, view); });
  }

  [[nodiscard]] Seconds period() const override {
    return rebalance_ ? call_back([this] { return instance_.number(instance_.object().attr("period"), "period"); })
                      : forever;
  }

 private:
  template <class... Numbers>
  py::object ask(py::handle method, View& view, Numbers... numbers) {
    return nodes_.view->during(view, [&] { return method(nodes_.handle, numbers...); });
  }

  Instance instance_;
  Loan<LentView> nodes_;
  py::handle begin_;
  py::handle place_;
  py::handle finished_;
  py::handle rebalance_;
};

py::list listed(std::span<const std::uint32_t> numbers) {
  py::list all;
  for (const std::uint32_t number : numbers) all.append(number);
  return all;
}

/// A method of the view, as one of the loan.
template <class Result, class... Parameters>
auto lent(Result (View::*method)(Parameters...)) {
  return [method](const LentView& view, Parameters... arguments) { return ((*view).*method)(arguments...); };
}

template <class Result, class... Parameters>
auto lent(Result (View::*method)(Parameters...) const) {
  return [method](const LentView& view, Parameters... arguments) { return ((*view).*method)(arguments...); };
}

}  // namespace

void bind_balancers(py::module_& module) {
  const py::arg node("node");
  const py::arg task("task");
  py::class_<LentView>(module, "Nodes", "A balancer's group of nodes, numbered from 0. Its messages are counted.")
      .def("__len__", lent(&View::size))
      .def_property_readonly("now", [](const LentView& view) { return view->now().seconds(); })
      .def(
          "cores", [](const LentView& view, Node at) { return view->node(at).cores; }, node)
      .def(
          "speed", [](const LentView& view, Node at) { return view->node(at).speed; }, node)
      .def(
          "neighbours",
          [](const LentView& view, Node at) {
            static_cast<void>(view->node(at));
            return listed(view->topology().neighbours(at));
          },
          node)
      .def(
          "random_peers",
          [](const LentView& view, Node at, std::size_t count) { return listed(view->random_peers(at, count)); }, node,
          py::arg("count"), "Up to so many of a node's neighbours, all different, at random.")
      .def(
          "random_nodes",
          [](const LentView& view, Node at, std::size_t count) { return listed(view->random_nodes(at, count)); }, node,
          py::arg("count"), "The same, but the node itself may be among them.")
      .def("own_load", lent(&View::own_load), node,
           "What a node knows of itself: fresh and free. Infinite if it is down.")
      .def("load", lent(&View::load), node, "A node's load as others know it: from its last report, or by a probe.")
      .def("least_loaded", lent(&View::least_loaded), "The node of least `load`.")
      .def("tell_neighbours", lent(&View::tell_neighbours),
           "Counts the messages of every node telling its neighbours something.")
      .def("ask_everyone", lent(&View::ask_everyone), "Counts the messages of asking every node something.")
      .def("connections", lent(&View::connections), node,
           "The tasks that a central balancer has sent there, and that are not over.")
      .def("weight", lent(&View::weight), node, "0 while the node is down.")
      .def(
          "waiting", [](const LentView& view, Node at) { return listed(view->waiting(at)); }, node,
          "A node's waiting tasks, in order.")
      .def("estimate", lent(&View::estimate), task, node, "Of the seconds that a whole task takes on a node.")
      .def("running_work", lent(&View::running_work), node, "An estimate of what a node's running tasks have left.")
      .def("move_time", lent(&View::move_time), task, "An estimate of the seconds that moving a task takes.")
      .def("move", lent(&View::move), py::arg("source"), py::arg("target"),
           "Moves a node's last waiting task. False if none may move.")
      .def("move_task", lent(&View::move_task), task, py::arg("target"),
           "Moves a task that waits, or runs if moves are preemptive.")
      .def(
          "random", [](const LentView& view) { return view->random().uniform(); },
          "In [0, 1), by the scenario's seed.");
}

bool add_balancer(Extensions& extensions, py::handle entry) {
  if (!is_of_kind(entry, "Balancer")) return false;
  const std::vector<std::string_view> sights{"nothing", "loads", "neighbours", "connections", "queues"};
  const std::string sight =
      choice_setting("sight", sights, "").checked(to_text(py::str(entry.attr("policy").attr("sight"))));
  const auto overrides = [entry](const char* method) { return entry.attr("overrides")(method).cast<bool>(); };
  extensions.add(own_policy<Balancer, PythonBalancer>(entry),
                 static_cast<balancing::Sight>(std::ranges::find(sights, sight) - sights.begin()), overrides("place"),
                 overrides("finished") || overrides("rebalance"));
  return true;
}

}  // namespace gridwright::python
