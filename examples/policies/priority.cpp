// own-priority sweep examples/cluster.swf --set scheduler.order=wfp --vary scheduler.wfp.power=1,2,3

#include <cmath>

#include <gridwright/program.hpp>

using namespace gridwright;

/// Favours wide jobs that have waited long for their length.
class Wfp final : public PriorityFunction {
 public:
  explicit Wfp(const OwnParameters& parameters) : power_(parameters["power"]) {}

  double priority(const BatchJob& job, Time now) override {
    return std::pow((now - job.queued) / job.estimate, power_) * job.cores;
  }

 private:
  double power_;
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Wfp>("wfp", {{"power", 3}});
  return run_program(argc, argv, extensions);
}
