#include <algorithm>
#include <cmath>

#include <gridwright/batch/ranked_queue.hpp>
#include <gridwright/core/random.hpp>

namespace gridwright {

Ticket RankedQueue::push(Time now, Request request) {
  const Ticket ticket = nodes_.add({request, now, weights_.slope(request.estimate), arrivals_++});
  link(ticket);
  return ticket;
}

void RankedQueue::remove(Ticket ticket) {
  unlink(ticket);
  nodes_.remove(ticket);
}

Ticket RankedQueue::head(Time now) {
  Ticket best = no_ticket;
  double best_score = 0;
  for (const auto& lane : lanes_.all()) {
    const Ticket candidate = best_below(lane.jobs, now);
    const double value = score(candidate, now);
    if (best == no_ticket || value > best_score || (value == best_score && precedes(candidate, best, now))) {
      best = candidate;
      best_score = value;
    }
  }
  return best;
}

void RankedQueue::show(Ticket ticket) {
  if (!is_known(visit_time_)) return link(ticket);
  // The trees must not change under a visit.
  aside_.push_back(ticket);
  expect(ticket);
}

void RankedQueue::begin_visit(Time now) {
  visit_time_ = now;
  unvisited_.clear();
  for (const auto& lane : lanes_.all()) expect_tree(lane.jobs);
}

void RankedQueue::expect(Ticket ticket, Ticket root) {
  unvisited_.push_back({score(ticket, visit_time_), nodes_[ticket].arrival, ticket, root});
  std::push_heap(unvisited_.begin(), unvisited_.end());
}

void RankedQueue::expect_tree(Ticket root) {
  if (root != no_ticket) expect(best_below(root, visit_time_), root);
}

Ticket RankedQueue::take_best() {
  std::pop_heap(unvisited_.begin(), unvisited_.end());
  taken_ = unvisited_.back();
  unvisited_.pop_back();
  return taken_.ticket;
}

/// The rest of its tree is the jobs on the way down to it, and the trees beside that way.
void RankedQueue::open_taken() {
  if (taken_.root == no_ticket) return;
  for (Ticket above = taken_.root; above != taken_.ticket;) {
    const Node& node = nodes_[above];
    const bool goes_left = is_shorter(taken_.ticket, above);
    expect(above);
    expect_tree(goes_left ? node.right : node.left);
    above = goes_left ? node.left : node.right;
  }
  expect_tree(nodes_[taken_.ticket].left);
  expect_tree(nodes_[taken_.ticket].right);
}

Ticket RankedQueue::next_that_fits(const Room& room, Time now, BackfillOrder order) {
  const auto first = [&](Ticket root, Seconds longest, Time until) {
    const auto fits = [&](Ticket ticket) {
      const Seconds length = nodes_[ticket].request.estimate;
      return length <= longest && now + length <= until;
    };
    if (fits(best_below(root, now))) return nodes_[root].best;
    Ticket best = no_ticket;
    for (Ticket node = root; node != no_ticket; node = fits(node) ? nodes_[node].right : nodes_[node].left) {
      if (!fits(node)) continue;
      if (best == no_ticket || precedes(node, best, now)) best = node;
      const Ticket shorter = nodes_[node].left;
      if (shorter != no_ticket && precedes(best_below(shorter, now), best, now)) best = nodes_[shorter].best;
    }
    return best;
  };
  return lanes_.next_that_fits(room, now, order, first, [&](Ticket a, Ticket b) { return precedes(a, b, now); });
}

double RankedQueue::score(Ticket ticket, Time now) const {
  const Node& node = nodes_[ticket];
  return node.bonus + weights_.score(node.request.cores, node.request.estimate, now - node.queued);
}

bool RankedQueue::precedes(Ticket a, Ticket b, Time now) const {
  const double lead = score(a, now) - score(b, now);
  return lead > 0 || (lead == 0 && nodes_[a].arrival < nodes_[b].arrival);
}

bool RankedQueue::is_shorter(Ticket a, Ticket b) const {
  return std::pair(nodes_[a].request.estimate, nodes_[a].arrival) <
         std::pair(nodes_[b].request.estimate, nodes_[b].arrival);
}

bool RankedQueue::belongs_above(Ticket a, Ticket b) const {
  return Random::mix(nodes_[a].arrival) > Random::mix(nodes_[b].arrival);
}

void RankedQueue::find_best_below(Ticket root, Time now) {
  Ticket best = root;
  Time until = Time::never();
  for (const Ticket child : {nodes_[root].left, nodes_[root].right}) {
    if (child == no_ticket) continue;
    Ticket rival = best_below(child, now);
    until = std::min(until, nodes_[child].best_until);
    if (precedes(rival, best, now)) std::swap(rival, best);
    const double gain = nodes_[rival].slope - nodes_[best].slope;
    if (gain <= 0) continue;
    // Looking again somewhat early keeps rounding from hiding the moment of overtaking.
    const double lead = score(best, now) - score(rival, now) - 1e-9 * std::abs(score(best, now));
    until = std::min(until, now + 0.999 * lead / gain);
  }
  nodes_[root].best = best;
  nodes_[root].best_until = std::max(until, Time(std::nextafter(now.seconds(), forever)));
}

/// Follows the links towards a job until it is found, or the place where it belongs.
Ticket* RankedQueue::descend(Ticket* link, Ticket ticket) {
  while (*link != no_ticket && belongs_above(*link, ticket)) {
    Node& node = nodes_[*link];
    node.best_until = Time::dawn();
    link = is_shorter(ticket, *link) ? &node.left : &node.right;
  }
  return link;
}

void RankedQueue::link(Ticket ticket) {
  Node& added = nodes_[ticket];
  auto& lane = lanes_.of_width(added.request.cores, [] { return no_ticket; });
  lane.shortest = std::min(lane.shortest, added.request.estimate);
  added.best_until = Time::dawn();

  // What hung in its place is split into the shorter jobs and the longer.
  Ticket* shorter = &added.left;
  Ticket* longer = &added.right;
  for (Ticket rest = std::exchange(*descend(&lane.jobs, ticket), ticket); rest != no_ticket;) {
    Node& node = nodes_[rest];
    node.best_until = Time::dawn();
    const bool goes_left = is_shorter(rest, ticket);
    Ticket*& side = goes_left ? shorter : longer;
    *side = rest;
    side = goes_left ? &node.right : &node.left;
    rest = *side;
  }
  *shorter = no_ticket;
  *longer = no_ticket;
}

void RankedQueue::unlink(Ticket ticket) {
  auto& lane = lanes_.of_width(nodes_[ticket].request.cores);
  Ticket* link = descend(&lane.jobs, ticket);
  Ticket shorter = nodes_[ticket].left;
  Ticket longer = nodes_[ticket].right;
  while (shorter != no_ticket && longer != no_ticket) {
    const bool takes_shorter = belongs_above(shorter, longer);
    Ticket& taken = takes_shorter ? shorter : longer;
    Node& node = nodes_[taken];
    node.best_until = Time::dawn();
    *link = taken;
    link = takes_shorter ? &node.right : &node.left;
    taken = *link;
  }
  *link = shorter != no_ticket ? shorter : longer;

  if (lane.jobs == no_ticket) return lanes_.close(lane);
  Ticket shortest = lane.jobs;
  while (nodes_[shortest].left != no_ticket) shortest = nodes_[shortest].left;
  lane.shortest = nodes_[shortest].request.estimate;
}

}  // namespace gridwright
