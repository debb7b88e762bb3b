#pragma once

#include <array>
#include <initializer_list>
#include <memory>

#include <gridwright/core/slots.hpp>
#include <gridwright/engine/network/network.hpp>
#include <gridwright/grid/balancing/setup.hpp>

namespace gridwright::balancing {

/// Takes tasks, requests and replies across the network, in one hop or several.
class Courier {
 public:
  struct Hop {
    Endpoint from;
    Endpoint to;
    double bytes;
  };

  Courier(Engine& engine, const Setup& setup);

  /// Calls `arrived(tag)` after the delay and at most two hops: at once, if they take no time.
  void send(Seconds delay, std::initializer_list<Hop> hops, Callback arrived, std::uint64_t tag);

  /// What a hop between two nodes takes, as far as can be told beforehand.
  [[nodiscard]] Seconds estimate(double bytes) const { return setup_.network.latency + bytes / usual_rate_; }

 private:
  struct Journey {
    std::array<Hop, 4> hops;
    std::size_t count = 0;
    std::size_t next = 0;
    Callback arrived;
    std::uint64_t tag;
  };

  void go_on(std::uint64_t slot);
  [[noreturn]] void fail(std::uint64_t slot);

  Engine& engine_;
  const Setup& setup_;
  std::unique_ptr<Network> network_;
  double usual_rate_ = forever;
  Slots<Journey> journeys_;
};

}  // namespace gridwright::balancing
