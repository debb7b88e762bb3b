#pragma once

#include <cstdint>

#include <gridwright/engine/engine.hpp>
#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {

/// Carries data, and says when it has arrived.
class Network {
 public:
  struct Message {
    Endpoint from;
    Endpoint to;
    double bytes;
    Callback delivered;
    Callback failed;    ///< Called instead if the way is cut.
    std::uint64_t tag;  ///< The argument of either.
  };

  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  /// The answer comes by an event, never from within this call.
  virtual void send(const Message& message) = 0;

  /// The bytes a second that a transfer which began now could expect.
  [[nodiscard]] virtual double probe(Endpoint from, Endpoint to) = 0;
};

}  // namespace gridwright
