// simgrid_replay jobs|transfers PLATFORM.xml TABLE.csv [--cfg=...]
//
// Runs a table of `submit,work,site` or of `src,dst,bytes,start`, in order of time, on SimGrid. Prints the last end and
// the mean time from start to end. One actor starts everything, which is the fastest way that SimGrid offers.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <simgrid/s4u.hpp>

namespace {

namespace s4u = simgrid::s4u;

struct Started {
  double time;
  s4u::ActivityPtr activity;
};

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream text(line);
  for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
  return cells;
}

s4u::ActivityPtr start_job(const std::vector<std::string>& cells) {
  return s4u::Exec::init()->set_flops_amount(std::stod(cells[1]))->set_host(s4u::Host::by_name(cells[2]))->start();
}

s4u::ActivityPtr start_transfer(const std::vector<std::string>& cells) {
  return s4u::Comm::sendto_async(s4u::Host::by_name(cells[0]), s4u::Host::by_name(cells[1]), std::stoull(cells[2]));
}

void replay(bool has_jobs, const std::string& table) {
  std::ifstream file(table);
  std::vector<Started> all;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const std::vector<std::string> cells = cells_of(line);
    const double time = std::stod(cells[has_jobs ? 0 : 3]);
    if (time > s4u::Engine::get_clock()) s4u::this_actor::sleep_until(time);
    all.push_back({time, has_jobs ? start_job(cells) : start_transfer(cells)});
  }
  double last = 0;
  double sum = 0;
  for (const auto& [time, activity] : all) {
    activity->wait();
    last = std::max(last, activity->get_finish_time());
    sum += activity->get_finish_time() - time;
  }
  std::printf("%.9f %.9f\n", last, sum / static_cast<double>(all.size()));
}

}  // namespace

int main(int argc, char** argv) {
  const s4u::Engine engine(&argc, argv);
  if (argc != 4) return 2;
  engine.load_platform(argv[2]);
  s4u::Actor::create("replay", engine.get_all_hosts().front(), replay, std::string(argv[1]) == "jobs",
                     std::string(argv[3]));
  engine.run();
}
