#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/lanes.hpp>
#include <gridwright/core/slots.hpp>

namespace gridwright {

/// Waiting jobs in order of a priority that may change as they wait.
/// Each lane is a treap by estimate. A node remembers the best job below it, and until when no other can overtake
/// that one, so the passing of time costs only the overtakings and nothing is ever sorted.
class RankedQueue {
 public:
  static constexpr bool order_is_fixed = false;

  explicit RankedQueue(const PriorityWeights& weights) : weights_(weights) {}

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Request& operator[](Ticket ticket) const { return nodes_[ticket].request; }

  Ticket push(Time now, Request request);
  void remove(Ticket ticket);

  /// The queue must not be empty.
  Ticket head(Time now);

  /// Calls `visit(ticket)` in queue order until it returns false. It may `show` jobs that come later.
  template <class Visitor>
  void visit_in_order(Time now, Visitor visit) {
    begin_visit(now);
    while (!unvisited_.empty() && visit(take_best())) open_taken();
    visit_time_ = unknown<Time>;
    take_back();
  }

  /// Hides a job from further searches, until `take_back`.
  void set_aside(Ticket ticket) {
    aside_.push_back(ticket);
    unlink(ticket);
  }

  void take_back() {
    for (const Ticket ticket : aside_) link(ticket);
    aside_.clear();
  }

  /// Hides a job from all searches and visits, until it is shown again.
  void hide(Ticket ticket) { unlink(ticket); }
  void show(Ticket ticket);

  [[nodiscard]] bool precedes(Ticket a, Ticket b, Time now) const;

  /// Adds a constant to the score of a job that is hidden, or was just pushed.
  void set_bonus(Ticket ticket, double bonus) { nodes_[ticket].bonus = bonus; }
  [[nodiscard]] double bonus(Ticket ticket) const { return nodes_[ticket].bonus; }

  /// Gives every job that is not hidden the constant `bonus_of(request)`.
  template <class Function>
  void set_bonuses(Function bonus_of) {
    const auto visit = [&](const auto& self, Ticket ticket) -> void {
      if (ticket == no_ticket) return;
      Node& node = nodes_[ticket];
      node.bonus = bonus_of(node.request);
      node.best_until = Time::dawn();
      self(self, node.left);
      self(self, node.right);
    };
    for (const auto& lane : lanes_.all()) visit(visit, lane.jobs);
  }

  [[nodiscard]] bool has_job_within(std::int32_t cores) const { return lanes_.has_job_within(cores); }
  Ticket next_that_fits(const Room& room, Time now, BackfillOrder order);

 private:
  struct Node {
    Request request;
    Time queued;
    double slope;
    std::uint32_t arrival;
    Ticket left = no_ticket;
    Ticket right = no_ticket;
    Ticket best = no_ticket;
    Time best_until;
    double bonus = 0;
  };

  /// A job that a visit has yet to come to, alone or as the best of a tree.
  struct Unvisited {
    double score;
    std::uint32_t arrival;
    Ticket ticket;
    Ticket root;  ///< `no_ticket` if it is alone.

    bool operator<(const Unvisited& other) const {
      return score < other.score || (score == other.score && arrival > other.arrival);
    }
  };

  void begin_visit(Time now);
  void expect(Ticket ticket, Ticket root = no_ticket);
  void expect_tree(Ticket root);
  Ticket take_best();
  void open_taken();

  [[nodiscard]] double score(Ticket ticket, Time now) const;
  [[nodiscard]] bool is_shorter(Ticket a, Ticket b) const;
  [[nodiscard]] bool belongs_above(Ticket a, Ticket b) const;

  Ticket best_below(Ticket root, Time now) {
    if (nodes_[root].best_until <= now) find_best_below(root, now);
    return nodes_[root].best;
  }
  void find_best_below(Ticket root, Time now);

  void link(Ticket ticket);
  void unlink(Ticket ticket);
  Ticket* descend(Ticket* link, Ticket ticket);

  PriorityWeights weights_;
  Slots<Node> nodes_;
  Lanes<Ticket> lanes_;
  std::uint32_t arrivals_ = 0;
  std::vector<Ticket> aside_;

  Time visit_time_ = unknown<Time>;   ///< Known during a visit.
  std::vector<Unvisited> unvisited_;  ///< A heap.
  Unvisited taken_{};
};

}  // namespace gridwright
