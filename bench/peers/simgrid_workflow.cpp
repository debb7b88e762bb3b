// simgrid_workflow PLATFORM.xml PLAN.txt [--cfg=...]
//
// Runs a planned workflow on SimGrid, and prints its makespan. The plan has the count of tasks; then for each task, in
// order of its planned start, its host and its work; then for each edge its two tasks and its bytes.
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <simgrid/s4u.hpp>

namespace {

namespace s4u = simgrid::s4u;

struct Task {
  s4u::Host* host = nullptr;
  double work = 0;
  s4u::Mailbox* inbox = nullptr;
  std::size_t inputs = 0;
  std::vector<std::pair<Task*, std::size_t>> outputs;
};

void run_in_order(const std::vector<Task*>& tasks) {
  for (Task* task : tasks) {
    for (std::size_t input = 0; input < task->inputs; ++input) task->inbox->get<Task>();
    s4u::this_actor::execute(task->work);
    for (const auto& [child, bytes] : task->outputs) child->inbox->put_init(task, bytes)->detach();
  }
}

void run_plan(const s4u::Engine& engine, std::ifstream plan) {
  std::size_t count = 0;
  plan >> count;
  std::vector<Task> tasks(count);
  std::map<std::string, std::vector<Task*>> by_host;
  for (Task& task : tasks) {
    std::string host;
    plan >> host >> task.work;
    task.host = s4u::Host::by_name(host);
    task.inbox = s4u::Mailbox::by_name(std::to_string(count--));
    by_host[host].push_back(&task);
  }
  for (std::size_t parent = 0, child = 0, bytes = 0; plan >> parent >> child >> bytes;) {
    if (tasks[parent].host == tasks[child].host) continue;
    tasks[parent].outputs.emplace_back(&tasks[child], bytes);
    ++tasks[child].inputs;
  }
  for (const auto& [host, own] : by_host) {
    const s4u::ActorPtr actor = s4u::Actor::create(host, own.front()->host, run_in_order, own);
    // So that data flows before the task asks for it.
    for (const Task* task : own) task->inbox->set_receiver(actor);
  }
  engine.run();
  std::printf("%.9f\n", s4u::Engine::get_clock());
}

}  // namespace

int main(int argc, char** argv) try {
  const s4u::Engine engine(&argc, argv);
  if (argc != 3) return 2;
  engine.load_platform(argv[1]);
  run_plan(engine, std::ifstream(argv[2]));
} catch (const std::exception& fault) {
  std::fprintf(stderr, "%s\n", fault.what());
  return 1;
}
