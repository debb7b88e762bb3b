#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/engine/actors/actor_run.hpp>
#include <gridwright/engine/network/make_links.hpp>

namespace gridwright {
namespace {

constexpr std::size_t steps_between_polls = 64;

std::uint64_t pair_of(ActorId from, ActorId to) {
  return static_cast<std::uint64_t>(from) << 32 | static_cast<std::uint64_t>(to);
}

InputError replay_error(std::string_view actor, std::string_view cause) {
  return InputError("actor {} {}, so the program does not run as it did when it was measured; record it again",
                    quote(actor), cause);
}

}  // namespace

ActorRun::ActorRun(VirtualGrid grid, ProgramOptions options) : grid_(std::move(grid)), options_(std::move(options)) {
  if (!grid_.platform) throw InputError("a virtual grid needs a platform");
  if (!std::isfinite(options_.reference_speed) || options_.reference_speed < 0)
    throw InputError("the reference speed is {}; give operations a second", options_.reference_speed);
  if (options_.reference_speed > 0 && options_.cpu_time != CpuTime::measured)
    throw InputError("a reference speed has no effect unless CPU time is measured");
  if (options_.recording.empty() == (options_.cpu_time == CpuTime::replayed))
    throw InputError("give a recording if CPU time is replayed, and only then");
  if (!options_.strands) options_.strands = fibers();
  result_.cpu_time = options_.cpu_time;
  if (options_.cpu_time == CpuTime::measured) {
    result_.reference_speed = options_.reference_speed > 0 ? options_.reference_speed : calibrated_speed();
    clock_cost_ = thread_cpu_clock_cost();
  }

  engine_.run_until(Time(0));
  cpus_.resize(grid_.platform->nodes().size());
  grid_.flow_rules.load_intervals = 0;
  links_ = make_shared_links(engine_, *grid_.platform, grid_.flow_rules);
  network_ = links_.get();
  if (grid_.background.empty()) return;
  network_ = &busy_links_.emplace(engine_, *links_, grid_.background, grid_.seed, Time(0),
                                  [this] { return timed_waits_ > 0 || letters_.size() > 0; });
}

std::string ActorRun::describe(ActorId actor) const {
  return fmt::format("{} on {}", quote(name(actor)), printable(grid_.platform->node_name(role(actor).host)));
}

void ActorRun::check_exists(ActorId actor) const {
  if (actor == ActorId::anyone || static_cast<std::size_t>(actor) > roles_.size())
    throw InputError("no actor has the id {}; spawn and find give ids", static_cast<std::size_t>(actor));
}

ActorId ActorRun::spawn_before_run(std::string_view name, std::string_view host, Actor::Body body) {
  if (has_begun_) throw InputError("the run has begun, so only an actor can spawn {}", quote(name));
  return spawn(name, host, std::move(body));
}

ActorId ActorRun::spawn(std::string_view name, std::string_view host, Actor::Body body) {
  const Endpoint node = grid_.platform->node_named(host);
  if (grid_.platform->nodes()[node].host.cores == 0)
    throw InputError("{} is a router; actor {} needs a host", quote(host), quote(name));
  if (name.empty()) throw InputError("an actor needs a name");
  if (names_.find(name)) throw InputError("there is already an actor {}; give each its own name", quote(name));
  std::vector<double>* bursts = nullptr;
  if (options_.cpu_time == CpuTime::measured) bursts = &result_.recording[std::string(name)];
  if (options_.cpu_time == CpuTime::replayed) {
    const auto recorded = options_.recording.find(name);
    if (recorded == options_.recording.end()) throw replay_error(name, "is not in the recording");
    bursts = &recorded->second;
  }
  const ActorId id{names_.intern(name)};
  roles_.push_back(std::make_unique<Role>(Role{.id = id, .host = node, .body = std::move(body), .bursts = bursts}));
  ready_.push_back(id);
  ++alive_;
  return id;
}

ProgramResult ActorRun::run() {
  if (std::exchange(has_begun_, true)) throw InputError("a program runs once; make another to run it again");
  try {
    play();
  } catch (...) {
    stop_all();
    throw;
  }
  if (options_.cpu_time == CpuTime::replayed) check_replay_is_whole();
  result_.actors = roles_.size();
  return std::move(result_);
}

void ActorRun::play() {
  for (std::size_t step = 0; alive_ > 0 || letters_.size() > 0; ++step) {
    if (step % steps_between_polls == 0 && options_.poll) options_.poll();
    if (!ready_.empty()) {
      Role& actor = role(ready_.front());
      ready_.pop_front();
      resume(actor);
    } else if (!engine_.step()) {
      if (alive_ > 0) throw deadlock();
      return;
    }
    if (failure_) std::rethrow_exception(failure_);
  }
}

void ActorRun::resume(Role& actor) {
  if (!actor.strand) actor.strand = options_.strands([this, &actor] { perform(actor); });
  running_ = actor.id;
  actor.strand->resume();
  running_ = {};
  result_.makespan = engine_.now().seconds();
  if (actor.doing != Doing::returned) return;
  actor.strand.reset();
  actor.body = nullptr;
  --alive_;
  for (const ActorId joiner : std::exchange(actor.joiners, {})) wake(static_cast<std::uint64_t>(joiner));
}

void ActorRun::perform(Role& actor) {
  try {
    Actor self(*this, actor.id);
    begin_burst(actor);
    actor.body(self);
    if (!is_stopping_) charge_burst(actor);
  } catch (...) {
    if (!is_stopping_) failure_ = std::current_exception();
  }
  actor.doing = Doing::returned;
}

void ActorRun::stop_all() {
  is_stopping_ = true;
  // The youngest go first: they may refer to the stacks of those that spawned them.
  for (std::size_t i = roles_.size(); i-- > 0;) {
    if (roles_[i]->strand) resume(*roles_[i]);
  }
}

void ActorRun::wait(Role& actor, Doing doing, ActorId awaited) const {
  actor.doing = doing;
  actor.awaited = awaited;
  actor.strand->suspend();
  if (is_stopping_ && std::uncaught_exceptions() == 0) throw ActorStopped();
}

void ActorRun::wake(std::uint64_t actor) {
  Role& woken = role(static_cast<ActorId>(actor));
  if (woken.doing == Doing::returned) return;
  if (woken.timer != EventId{} || woken.doing == Doing::compute) --timed_waits_;
  engine_.cancel(std::exchange(woken.timer, {}));
  woken.doing = Doing::running;
  ready_.push_back(woken.id);
}

void ActorRun::set_timer(Role& actor, Seconds length) {
  ++timed_waits_;
  actor.timer = engine_.schedule(engine_.now() + length, Phase::normal, Callback::to<&ActorRun::wake>(this),
                                 static_cast<std::uint64_t>(actor.id));
}

void ActorRun::compute(Role& actor, double operations) {
  if (operations == 0) return;
  std::unique_ptr<HostCpu>& cpu = cpus_[actor.host];
  if (!cpu)
    cpu = std::make_unique<HostCpu>(engine_, grid_.platform->nodes()[actor.host].host,
                                    Callback::to<&ActorRun::wake>(this));
  result_.operations += operations;
  ++timed_waits_;
  cpu->start(operations, static_cast<std::uint64_t>(actor.id));
  wait(actor, Doing::compute);
}

void ActorRun::begin_burst(Role& actor) const {
  if (options_.cpu_time == CpuTime::measured) actor.burst_start = thread_cpu_time();
}

void ActorRun::charge_burst(Role& actor) {
  if (options_.cpu_time == CpuTime::declared) return;
  if (options_.cpu_time == CpuTime::measured) {
    const Seconds burst = std::max(thread_cpu_time() - actor.burst_start - clock_cost_, 0.0);
    return compute(actor, actor.bursts->emplace_back(burst * result_.reference_speed));
  }
  if (actor.bursts_replayed == actor.bursts->size())
    throw replay_error(name(actor.id), "makes more calls than were recorded");
  compute(actor, (*actor.bursts)[actor.bursts_replayed++]);
}

void ActorRun::check_replay_is_whole() const {
  for (const auto& [actor, bursts] : options_.recording) {
    const NameId id = names_.find(actor).value_or(0);
    if (id == 0) throw replay_error(actor, "is in the recording but was never spawned");
    if (role(ActorId{id}).bursts_replayed < bursts.size())
      throw replay_error(actor, "made fewer calls than were recorded");
  }
}

void ActorRun::dispatch(Role& sender, ActorId to, std::any payload, double bytes, bool is_posted) {
  const std::uint32_t slot = letters_.add({{sender.id, std::move(payload), bytes}, to, is_posted});
  if (sender.posts_under_way > 0) {
    if (const auto earlier = last_posted_.find(pair_of(sender.id, to)); earlier != last_posted_.end()) {
      letters_[earlier->second].next = slot;
      ++letters_[slot].awaits;
      last_posted_.erase(earlier);
    }
  }
  if (is_posted) {
    ++sender.posts_under_way;
    last_posted_.emplace(pair_of(sender.id, to), slot);
  }
  ++result_.messages;
  ++result_.unreceived;
  result_.bytes += bytes;
  network_->send({sender.host, role(to).host, bytes, Callback::to<&ActorRun::arrived>(this),
                  Callback::to<&ActorRun::failed>(this), slot});
}

void ActorRun::arrived(std::uint64_t letter) {
  for (; letter != no_letter && --letters_[letter].awaits == 0; letter = letters_[letter].next) {
    hand_over(letters_[letter]);
    letters_.remove(letter);
  }
}

void ActorRun::failed(std::uint64_t letter) {
  letters_[letter].has_failed = true;
  arrived(letter);
}

void ActorRun::hand_over(Letter& letter) {
  Role& sender = role(letter.message.from);
  Role& receiver = role(letter.to);
  if (letter.is_posted) {
    --sender.posts_under_way;
    if (letter.next == no_letter) last_posted_.erase(pair_of(sender.id, receiver.id));
    if (letter.has_failed) failure_ = std::make_exception_ptr(send_failure(sender.id, receiver.id));
  } else {
    sender.has_send_failed = letter.has_failed;
    wake(static_cast<std::uint64_t>(sender.id));
  }
  if (letter.has_failed) {
    letter.message.payload.reset();
  } else if (receiver.doing == Doing::receive &&
             (receiver.awaited == ActorId::anyone || receiver.awaited == sender.id)) {
    receiver.handed = std::move(letter.message);
    wake(static_cast<std::uint64_t>(receiver.id));
  } else {
    receiver.mailbox.put(std::move(letter.message));
  }
}

SendFailed ActorRun::send_failure(ActorId from, ActorId to) const {
  return SendFailed(
      fmt::format("at {:g} s a message from {} to {} failed: there is no route, or a host or link is down",
                  engine_.now().seconds(), describe(from), describe(to)));
}

}  // namespace gridwright
