#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/engine/actors/actor_run.hpp>

namespace gridwright {

/// Lasts for one call of an actor's. What its own code has cost passes first, and what the call costs is not counted.
class ActorRun::Call {
 public:
  Call(ActorRun& run, ActorId id) : run_(run), actor_(run.role(id)) {
    if (run.running_ != id)
      throw InputError("only actor {} may use its own handle; each is given one", quote(run.name(id)));
    if (!run.is_stopping_) {
      run.charge_burst(actor_);
    } else if (std::uncaught_exceptions() == 0) {
      throw ActorStopped();
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { run_.begin_burst(actor_); }

  /// A destructor calls while its actor is being stopped. It can neither wait nor be thrown at.
  [[nodiscard]] bool is_void() const { return run_.is_stopping_; }

  [[nodiscard]] Role& actor() const { return actor_; }

  void check_amount(double amount, std::string_view unit, double most = 1e30) const {
    if (amount >= 0 && amount <= most) return;
    throw InputError("actor {} asks for {} {}; give a number from 0 to {:g}", quote(run_.name(actor_.id)), amount, unit,
                     most);
  }

 private:
  ActorRun& run_;
  Role& actor_;
};

std::string_view Actor::host() const { return run_.grid_.platform->node_name(run_.role(id_).host); }

ActorId Actor::find(std::string_view name) const {
  const NameId found = run_.names_.find(name).value_or(0);
  if (found == 0) throw InputError("there is no actor {}; {}", quote(name), suggest(name, run_.names_.all()));
  return ActorId{found};
}

std::string Actor::name_of(ActorId actor) const {
  run_.check_exists(actor);
  return std::string(run_.name(actor));
}

Seconds Actor::now() {
  const ActorRun::Call call(run_, id_);
  return run_.engine_.now().seconds();
}

ActorId Actor::spawn(std::string_view name, std::string_view host, Body body) {
  const ActorRun::Call call(run_, id_);
  return run_.spawn(name, host, std::move(body));
}

void Actor::send(ActorId to, std::any payload, double bytes) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return;
  run_.check_exists(to);
  call.check_amount(bytes, "bytes");
  run_.dispatch(call.actor(), to, std::move(payload), bytes, false);
  run_.wait(call.actor(), ActorRun::Doing::send, to);
  if (std::exchange(call.actor().has_send_failed, false)) throw run_.send_failure(id_, to);
}

void Actor::post(ActorId to, std::any payload, double bytes) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return;
  run_.check_exists(to);
  call.check_amount(bytes, "bytes");
  run_.dispatch(call.actor(), to, std::move(payload), bytes, true);
}

Message Actor::receive(ActorId from) { return receive_within(forever, from).value_or(Message()); }

std::optional<Message> Actor::receive_within(Seconds timeout, ActorId from) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return std::nullopt;
  if (from != ActorId::anyone) run_.check_exists(from);
  if (timeout != forever) call.check_amount(timeout, "seconds", longest_time);
  ActorRun::Role& self = call.actor();
  std::optional<Message> message = self.mailbox.take(from);
  if (!message) {
    if (timeout != forever) run_.set_timer(self, timeout);
    run_.wait(self, ActorRun::Doing::receive, from);
    message = std::exchange(self.handed, std::nullopt);
  }
  if (message) --run_.result_.unreceived;
  return message;
}

void Actor::compute(double operations) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return;
  call.check_amount(operations, "operations");
  run_.compute(call.actor(), operations);
}

void Actor::sleep(Seconds length) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return;
  call.check_amount(length, "seconds", longest_time);
  run_.set_timer(call.actor(), length);
  run_.wait(call.actor(), ActorRun::Doing::sleep);
}

void Actor::join(ActorId other) {
  const ActorRun::Call call(run_, id_);
  if (call.is_void()) return;
  run_.check_exists(other);
  if (run_.role(other).doing == ActorRun::Doing::returned) return;
  run_.role(other).joiners.push_back(id_);
  run_.wait(call.actor(), ActorRun::Doing::join, other);
}

}  // namespace gridwright
