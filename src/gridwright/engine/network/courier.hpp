#pragma once

#include <vector>

#include <gridwright/engine/network/network.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Sends data until it gets through, and keeps a log. If the way is cut, it starts again after a pause that doubles
/// from a minute; after 45 days of that it gives up without a word.
class Courier {
 public:
  /// Without a network, data takes no time. `delivered` is called with a transfer's position in the log.
  Courier(Engine& engine, Network* network, Callback delivered)
      : engine_(engine), network_(network), delivered_(delivered) {}
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier() = default;

  void send(Endpoint from, Endpoint to, double bytes);

  /// The bytes a second that a transfer which began now could expect.
  [[nodiscard]] double probe(Endpoint from, Endpoint to) const {
    return network_ == nullptr || from == to ? forever : network_->probe(from, to);
  }

  [[nodiscard]] std::vector<Transfer> take_log() { return std::move(log_); }

 private:
  void attempt(std::uint64_t transfer);
  void arrived(std::uint64_t transfer);
  void failed(std::uint64_t transfer);

  Engine& engine_;
  Network* network_;
  Callback delivered_;
  std::vector<Transfer> log_;
  std::vector<std::uint8_t> failures_;
};

}  // namespace gridwright
