#pragma once

#include <vector>

#include <gridwright/engine/network/network.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Sends each of a list of transfers at its start, and notes its end.
class TransferReplay {
 public:
  TransferReplay(Engine& engine, Network& network, std::vector<Transfer> transfers);
  TransferReplay(const TransferReplay&) = delete;
  TransferReplay& operator=(const TransferReplay&) = delete;
  ~TransferReplay() = default;

  [[nodiscard]] bool is_done() const { return over_ == order_.size(); }
  [[nodiscard]] std::vector<Transfer> take() { return std::move(transfers_); }

 private:
  void send(std::uint64_t position);
  void delivered(std::uint64_t row);
  void failed(std::uint64_t /*row*/) { ++over_; }

  Engine& engine_;
  Network& network_;
  std::vector<Transfer> transfers_;
  std::vector<Row> order_;
  std::vector<Time> starts_;
  std::size_t over_ = 0;
};

}  // namespace gridwright
