#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <gridwright/core/time.hpp>

namespace gridwright {

class ActorRun;

/// Actors are numbered from 1, in the order they were spawned.
enum class ActorId : std::uint32_t { anyone };  // NOLINT(performance-enum-size)

struct Message {
  ActorId from{};
  std::any payload;
  double bytes = 0;

  /// Throws std::bad_any_cast if the payload is of another type.
  template <class T>
  [[nodiscard]] T& as() {
    return std::any_cast<T&>(payload);
  }
};

/// A message found no route, or its way was cut.
class SendFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown in every actor that is still waiting when a run fails, to unwind its stack. It must be let through.
struct ActorStopped {};

/// A function's hold on the virtual grid. Only that function may call it. Misuse throws InputError.
class Actor {
 public:
  using Body = std::function<void(Actor&)>;

  Actor(ActorRun& run, ActorId id) : run_(run), id_(id) {}

  [[nodiscard]] ActorId id() const { return id_; }
  [[nodiscard]] std::string name() const { return name_of(id_); }
  [[nodiscard]] std::string_view host() const;

  [[nodiscard]] ActorId find(std::string_view name) const;
  [[nodiscard]] std::string name_of(ActorId actor) const;

  /// Virtual seconds since the run began.
  [[nodiscard]] Seconds now();

  /// The new actor starts at this instant, once this one waits. Names are unique.
  ActorId spawn(std::string_view name, std::string_view host, Body body);

  /// Returns when the message is in the receiver's mailbox. `bytes` alone decides how long that takes.
  /// Throws SendFailed.
  void send(ActorId to, std::any payload, double bytes);

  /// Sends without waiting. Messages from one actor to another arrive in order. If it fails, so does the run.
  void post(ActorId to, std::any payload, double bytes);

  /// The oldest message from that actor, or from any.
  Message receive(ActorId from = ActorId::anyone);

  /// Nothing if none has come after so long.
  std::optional<Message> receive_within(Seconds timeout, ActorId from = ActorId::anyone);

  /// Takes one core of the host, which its actors share equally.
  void compute(double operations);

  void sleep(Seconds length);

  /// Waits until that actor's function has returned.
  void join(ActorId other);

 private:
  ActorRun& run_;
  ActorId id_;
};

}  // namespace gridwright
