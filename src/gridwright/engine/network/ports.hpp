#pragma once

#include <span>
#include <vector>

#include <gridwright/core/slots.hpp>
#include <gridwright/engine/network/network.hpp>

namespace gridwright {

/// GridSim's network without a topology: each endpoint sends one message at a time and receives one at a time, in
/// order, at the lower of the two rates.
class Ports final : public Network {
 public:
  /// Each endpoint's bytes a second, which may be infinite.
  Ports(Engine& engine, std::span<const double> rates);

  void send(const Message& message) override;
  [[nodiscard]] double probe(Endpoint from, Endpoint to) override;

 private:
  struct Port {
    double rate;
    Time sends_until = Time::dawn();
    Time receives_until = Time::dawn();
    std::int32_t messages = 0;  ///< On their way from it or to it.
  };

  [[nodiscard]] Seconds duration(const Message& message) const;
  void reach_receiver(std::uint64_t slot);
  void deliver(std::uint64_t slot);

  Engine& engine_;
  std::vector<Port> ports_;
  Slots<Message> messages_;
};

}  // namespace gridwright
