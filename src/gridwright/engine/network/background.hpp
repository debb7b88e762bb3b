#pragma once

#include <functional>
#include <span>
#include <string>

#include <gridwright/core/distribution.hpp>
#include <gridwright/engine/network/flow_network.hpp>

namespace gridwright {

/// Other people's transfers between two nodes.
struct BackgroundSource {
  std::string name;
  Endpoint from;
  Endpoint to;
  Distribution interval;
  Distribution bytes;
};

/// A network that also carries background traffic, from a given time for as long as `is_wanted` says.
class BusyNetwork final : public Network {
 public:
  /// A source has at most so many flows at once. What it would send beyond them is dropped.
  static constexpr std::size_t most_flows = 10'000;

  /// The network and the sources must outlive this.
  BusyNetwork(Engine& engine, SharedLinks& network, std::span<const BackgroundSource> sources, std::uint64_t seed,
              Time begin, std::function<bool()> is_wanted);

  void send(const Message& message) override;
  [[nodiscard]] double probe(Endpoint from, Endpoint to) override { return network_.probe(from, to); }

  [[nodiscard]] std::size_t sent() const { return sent_; }
  [[nodiscard]] std::size_t dropped() const { return dropped_; }

 private:
  struct State {
    Random random;
    std::size_t flows = 0;
  };

  void emit(std::uint64_t source);
  void gone(std::uint64_t source);

  Engine& engine_;
  SharedLinks& network_;
  std::span<const BackgroundSource> sources_;
  std::function<bool()> is_wanted_;
  std::vector<State> states_;
  std::vector<std::uint32_t> dormant_;
  std::size_t flows_ = 0;
  std::size_t sent_ = 0;
  std::size_t dropped_ = 0;
  std::size_t unnoticed_ = 0;  ///< Flows since the network last carried anything else.
};

}  // namespace gridwright
