#pragma once

#include <deque>
#include <exception>
#include <unordered_map>

#include <gridwright/engine/actors/host_cpu.hpp>
#include <gridwright/engine/actors/mailbox.hpp>
#include <gridwright/engine/actors/virtual_grid.hpp>

namespace gridwright {

/// The inside of a Program. Events only mark actors as ready; those run between events, in that order.
class ActorRun {
 public:
  ActorRun(VirtualGrid grid, ProgramOptions options);

  ActorId spawn_before_run(std::string_view name, std::string_view host, Actor::Body body);
  ProgramResult run();

 private:
  friend class Actor;
  class Call;

  enum class Doing : std::uint8_t { running, receive, join, send, compute, sleep, returned };

  struct Role {
    ActorId id;
    Endpoint host;
    Actor::Body body;
    std::unique_ptr<Strand> strand;
    Doing doing = Doing::running;
    ActorId awaited{};
    bool has_send_failed = false;
    std::uint32_t posts_under_way = 0;
    EventId timer{};
    std::optional<Message> handed;  ///< What ended its wait for a message.
    Mailbox mailbox;
    std::vector<ActorId> joiners;
    Seconds burst_start = 0;
    std::vector<double>* bursts = nullptr;  ///< Its part of the recording.
    std::size_t bursts_replayed = 0;
  };

  static constexpr std::uint32_t no_letter = ~std::uint32_t{0};

  /// A message under way.
  struct Letter {
    Message message;
    ActorId to;
    bool is_posted;
    int awaits = 1;  ///< Its own flow, and any earlier letter between the same two actors.
    bool has_failed = false;
    std::uint32_t next = no_letter;
  };

  Role& role(ActorId actor) { return *roles_[static_cast<std::uint32_t>(actor) - 1]; }
  [[nodiscard]] const Role& role(ActorId actor) const { return *roles_[static_cast<std::uint32_t>(actor) - 1]; }
  [[nodiscard]] std::string_view name(ActorId actor) const { return names_[static_cast<NameId>(actor)]; }
  [[nodiscard]] std::string describe(ActorId actor) const;
  void check_exists(ActorId actor) const;

  ActorId spawn(std::string_view name, std::string_view host, Actor::Body body);
  void play();
  void resume(Role& actor);
  void perform(Role& actor);
  void stop_all();
  void wait(Role& actor, Doing doing, ActorId awaited = {}) const;
  void wake(std::uint64_t actor);
  void set_timer(Role& actor, Seconds length);

  void compute(Role& actor, double operations);
  void begin_burst(Role& actor) const;
  void charge_burst(Role& actor);
  void check_replay_is_whole() const;

  void dispatch(Role& sender, ActorId to, std::any payload, double bytes, bool is_posted);
  void arrived(std::uint64_t letter);
  void failed(std::uint64_t letter);
  void hand_over(Letter& letter);
  [[nodiscard]] SendFailed send_failure(ActorId from, ActorId to) const;

  [[nodiscard]] Deadlock deadlock() const;
  [[nodiscard]] std::vector<ActorId> find_cycle() const;

  VirtualGrid grid_;
  ProgramOptions options_;
  ProgramResult result_;
  Seconds clock_cost_ = 0;

  Engine engine_;
  std::unique_ptr<SharedLinks> links_;
  std::optional<BusyNetwork> busy_links_;
  Network* network_;
  std::vector<std::unique_ptr<HostCpu>> cpus_;  ///< By node; null until it is used.

  Names names_;
  std::vector<std::unique_ptr<Role>> roles_;
  std::deque<ActorId> ready_;
  ActorId running_{};
  std::size_t alive_ = 0;
  bool has_begun_ = false;
  bool is_stopping_ = false;
  std::exception_ptr failure_;

  Slots<Letter> letters_;
  std::unordered_map<std::uint64_t, std::uint32_t> last_posted_;  ///< Under way, by sender and receiver.
  std::size_t timed_waits_ = 0;                                   ///< Actors that a timer or a CPU will wake.
};

}  // namespace gridwright
