#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/engine/actors/actor.hpp>
#include <gridwright/engine/actors/cpu_time.hpp>
#include <gridwright/engine/actors/strand.hpp>
#include <gridwright/engine/network/background.hpp>

namespace gridwright {

/// Hosts and a network for a program to run on. `read_virtual_grid` in study/actor_files.hpp reads one.
struct VirtualGrid {
  std::shared_ptr<const Platform> platform;
  FlowRules flow_rules;
  std::vector<BackgroundSource> background;
  std::uint64_t seed = 1;
  std::vector<std::string> notices;

  /// In the platform's order, without its routers.
  [[nodiscard]] std::vector<std::string> hosts() const;
};

struct ProgramOptions {
  CpuTime cpu_time = CpuTime::declared;

  /// Measured: the operations that one second of real CPU time stands for. 0 takes `calibrated_speed()`.
  double reference_speed = 0;

  CpuRecording recording;  ///< To be replayed.
  StrandMaker strands;     ///< `fibers()` if empty.

  /// Called on the thread of `run` at least once in 64 steps. What it throws ends the run.
  std::function<void()> poll;
};

struct ProgramResult {
  Seconds makespan = 0;  ///< When the last actor returned.
  std::size_t actors = 0;
  std::size_t messages = 0;
  std::size_t unreceived = 0;  ///< Of the messages.
  double bytes = 0;
  double operations = 0;
  CpuTime cpu_time = CpuTime::declared;
  double reference_speed = 0;  ///< 0 unless measured.
  CpuRecording recording;      ///< Empty unless measured.

  /// All but the recording.
  [[nodiscard]] Datum summary() const;
};

/// Some actors wait, and nothing is left that could wake them.
class Deadlock : public std::runtime_error {
 public:
  struct Wait {
    std::string actor;
    std::string host;
    std::string call;     ///< "receive", "join", "send" or "compute".
    std::string awaited;  ///< An actor; empty if any will do, or in `compute`.
  };

  Deadlock(const std::string& message, std::vector<Wait> all) : std::runtime_error(message), waits(std::move(all)) {}

  std::vector<Wait> waits;  ///< Of every actor that has not returned.
};

/// The user's own functions as actors on a virtual grid. One runs at a time, in an order that virtual time decides.
class Program {
 public:
  explicit Program(VirtualGrid grid, ProgramOptions options = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// An actor that starts at time 0. Throws InputError for an unknown host or a name that is taken.
  ActorId spawn(std::string_view name, std::string_view host, Actor::Body body);

  /// Runs, once, until every actor has returned. Throws Deadlock, or whatever an actor lets escape; the other actors
  /// have then been stopped.
  ProgramResult run();

 private:
  std::unique_ptr<ActorRun> run_;
};

}  // namespace gridwright
