// own-broker simulate examples/grid/bricks.toml --set broker.strategy=earliest

#include <gridwright/program.hpp>

using namespace gridwright;

/// Sends each job to the site that will have it back first.
class Earliest final : public Strategy {
 public:
  void place(Plan& plan) override {
    for (const JobNeed& job : plan.jobs()) {
      std::optional<std::uint32_t> best;
      for (std::uint32_t site = 0; site < plan.site_count(); ++site) {
        if (plan.allows(job, site) && (!best || plan.finish(job, site) < plan.finish(job, *best))) best = site;
      }
      if (best) plan.assign(job, *best);
    }
  }
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Earliest>("earliest");
  return run_program(argc, argv, extensions);
}
