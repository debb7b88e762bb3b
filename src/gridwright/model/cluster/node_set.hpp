#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace gridwright {

/// A node's position in its cluster's list.
using NodeId = std::uint32_t;

/// Some of a cluster's nodes, a bit each. Sets that are combined must be of the same cluster.
class NodeSet {
 public:
  static constexpr std::size_t word_bits = 64;

  NodeSet() = default;
  explicit NodeSet(std::size_t nodes, bool all = false) : words_((nodes + word_bits - 1) / word_bits, all ? ~0ULL : 0) {
    if (all && nodes % word_bits != 0) words_.back() = bit(nodes) - 1;
  }

  [[nodiscard]] bool contains(NodeId node) const { return (words_[node / word_bits] & bit(node)) != 0; }
  void insert(NodeId node) { words_[node / word_bits] |= bit(node); }
  void erase(NodeId node) { words_[node / word_bits] &= ~bit(node); }
  void set(NodeId node, bool is_member) { is_member ? insert(node) : erase(node); }
  void clear() { words_.assign(words_.size(), 0); }

  /// Makes room for nodes that were added to the cluster.
  void grow(std::size_t nodes) { words_.resize((nodes + word_bits - 1) / word_bits); }

  NodeSet& operator&=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }

  NodeSet& operator|=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  NodeSet& operator-=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }

  bool operator==(const NodeSet&) const = default;

  [[nodiscard]] bool intersects(const NodeSet& other) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  [[nodiscard]] bool empty() const { return !intersects(*this); }

  [[nodiscard]] std::size_t count() const {
    std::size_t members = 0;
    for (const std::uint64_t word : words_) members += std::popcount(word);
    return members;
  }

  /// Calls `visit(node)` in the order of the list.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<NodeId>(i * word_bits + std::countr_zero(word)));
      }
    }
  }

  [[nodiscard]] const std::vector<std::uint64_t>& words() const { return words_; }

 private:
  static constexpr std::uint64_t bit(std::size_t node) { return std::uint64_t{1} << (node % word_bits); }

  std::vector<std::uint64_t> words_;
};

}  // namespace gridwright
