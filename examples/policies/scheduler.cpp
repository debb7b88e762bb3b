// own-scheduler simulate examples/cluster.swf --policy my-easy

#include <gridwright/program.hpp>

using namespace gridwright;

/// EASY backfilling: no job may delay the first that does not fit.
class Easy final : public BatchScheduler {
 public:
  void schedule(BatchView& site) override {
    std::span<const BatchJob> queue = site.waiting();
    for (; !queue.empty() && site.fits(queue.front().row); queue = queue.subspan(1)) site.start(queue.front().row);
    if (queue.empty()) return;

    // When the head will have its cores, and how many will then be left over.
    Time shadow = Time::never();
    std::int64_t extra = site.free_cores() - queue.front().cores;
    for (const BatchJob& run : site.running()) {
      if (extra >= 0 && run.expected_end > shadow) break;
      shadow = run.expected_end;
      extra += run.cores;
    }
    for (const BatchJob& job : queue.subspan(1)) {
      const bool ends_in_time = site.now() + job.estimate <= shadow;
      if (!(ends_in_time || job.cores <= extra) || !site.fits(job.row)) continue;
      site.start(job.row);
      extra -= ends_in_time ? 0 : job.cores;
    }
  }
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Easy>("my-easy");
  return run_program(argc, argv, extensions);
}
