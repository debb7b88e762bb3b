#include <algorithm>
#include <numeric>

#include <gridwright/engine/network/transfer_replay.hpp>

namespace gridwright {

TransferReplay::TransferReplay(Engine& engine, Network& network, std::vector<Transfer> transfers)
    : engine_(engine), network_(network), transfers_(std::move(transfers)), order_(transfers_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::less(), [this](Row row) { return transfers_[row].start; });
  starts_.reserve(order_.size());
  for (const Row row : order_) starts_.push_back(transfers_[row].start);
  engine.add_arrivals(starts_, Callback::to<&TransferReplay::send>(this));
}

void TransferReplay::send(std::uint64_t position) {
  const Transfer& transfer = transfers_[order_[position]];
  network_.send({transfer.from, transfer.to, transfer.bytes, Callback::to<&TransferReplay::delivered>(this),
                 Callback::to<&TransferReplay::failed>(this), order_[position]});
}

void TransferReplay::delivered(std::uint64_t row) {
  transfers_[row].end = engine_.now();
  ++over_;
}

}  // namespace gridwright
