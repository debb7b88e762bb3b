// MaxMin's books: which flow is where, and when it is done.
#include <algorithm>

#include <gridwright/engine/network/max_min.hpp>

namespace gridwright {

MaxMin::Id MaxMin::open_constraint(LinkId link, double capacity, bool is_fat_pipe) {
  if (link != none && constraint_of_[link] != none) return constraint_of_[link];
  const Id id = constraints_.acquire();
  constraints_[id].link = link;
  constraints_[id].capacity = capacity;
  constraints_[id].is_fat_pipe = is_fat_pipe;
  if (link != none) constraint_of_[link] = id;
  return id;
}

MaxMin::FlowId MaxMin::add(std::span<const Demand> demands, double weight, double cap, double amount,
                           std::uint32_t tag) {
  const FlowId id = flows_.add({weight, none, none, tag});
  // A good guess at the bottleneck saves moving the flow.
  Id guess = none;
  double lowest = forever;
  const auto use = [&](Id on, double load) {
    flows_[id].first_use = uses_.add({id, on, load * weight, flows_[id].first_use});
    const Constraint& constraint = constraints_[on];
    const bool may_be_full = constraint.loose_visitors.empty() && !constraint.is_fat_pipe;
    const double room = constraint.capacity - (may_be_full ? static_cast<double>(constraint.booked_load) : 0);
    const double level = constraint.own != none ? constraint.level : std::max(room, 0.0) / (load * weight);
    if (guess != none && level >= lowest) return;
    guess = on;
    lowest = level;
  };
  if (cap < forever) use(open_constraint(none, cap, false), 1);
  for (const Demand& demand : demands)
    use(open_constraint(demand.link, demand.capacity, demand.is_fat_pipe), demand.load);
  join(id, guess, amount, lowest);
  return id;
}

void MaxMin::remove(FlowId id) {
  leave(id);
  update_due(flows_[id].bottleneck);
  for (Id use = flows_[id].first_use; use != none; use = uses_[use].next_of_flow) {
    uses_.remove(use);
    const Constraint& constraint = constraints_[uses_[use].constraint];
    if (constraint.own != none || !constraint.visitors.empty()) continue;
    if (constraint.link != none) constraint_of_[constraint.link] = none;
    constraints_.remove(uses_[use].constraint);
  }
  flows_.remove(id);
}

void MaxMin::set_capacity(LinkId link, double capacity) {
  if (constraint_of_[link] == none) return;
  constraints_[constraint_of_[link]].capacity = capacity;
  unsettle(constraint_of_[link]);
}

double MaxMin::amount_left(FlowId id, Time time) const {
  const Constraint& bottleneck = constraints_[flows_[id].bottleneck];
  return std::max(bottleneck.members.key(id, among_members_) - bottleneck.clock_at(time), 0.0) * flows_[id].weight;
}

void MaxMin::join(FlowId id, Id bottleneck, double amount, double first_level) {
  Constraint& group = constraints_[bottleneck];
  if (group.members.empty()) {
    group.level = first_level;
    group.clock = 0;
    group.clock_read = now_;
  }
  flows_[id].bottleneck = bottleneck;
  group.members.push(id, group.clock_at(now_) + amount / flows_[id].weight, among_members_);
  retime(bottleneck);
  for (Id at = flows_[id].first_use; at != none; at = uses_[at].next_of_flow) {
    Use& use = uses_[at];
    use.crossing = crossing_of(use.constraint, bottleneck);
    Crossing& crossing = crossings_[use.crossing];
    use.previous = none;
    use.next = std::exchange(crossing.first_use, at);
    if (use.next != none) uses_[use.next].previous = at;
    crossing.weight += use.weight;
    crossing.count_peak(use.weight);
    if (use.constraint != bottleneck) constraints_[use.constraint].booked_load += crossing.booking * use.weight;
    check(use.crossing);
  }
}

void MaxMin::leave(FlowId id) {
  const Id bottleneck = flows_[id].bottleneck;
  constraints_[bottleneck].members.erase(id, among_members_);
  retime(bottleneck);
  for (Id at = flows_[id].first_use; at != none; at = uses_[at].next_of_flow) {
    const Use& use = uses_[at];
    Crossing& crossing = crossings_[use.crossing];
    Constraint& constraint = constraints_[use.constraint];
    (use.previous != none ? uses_[use.previous].next : crossing.first_use) = use.next;
    if (use.next != none) uses_[use.next].previous = use.previous;
    crossing.weight -= use.weight;
    crossing.at_peak -= use.weight == crossing.peak ? 1 : 0;
    if (use.constraint != bottleneck) constraint.booked_load -= crossing.booking * use.weight;
    if (crossing.first_use == none) {
      close_crossing(use.crossing);
    } else if (uses_[crossing.first_use].next == none) {
      // What is left after a far heavier flow has gone would be mostly rounding error.
      crossing.weight = uses_[crossing.first_use].weight;
    }
    if (constraint.own != none) unsettle(use.constraint);
  }
}

MaxMin::Id MaxMin::crossing_of(Id constraint, Id bottleneck) {
  Constraint& crossed = constraints_[constraint];
  Constraint& group = constraints_[bottleneck];
  if (constraint == bottleneck) {
    if (crossed.own == none) crossed.own = crossings_.add({constraint, bottleneck, 0});
    return crossed.own;
  }
  const auto find_in = [&](const IndexedHeap& heap) {
    for (const IndexedHeap::Entry& entry : heap.entries()) {
      if (crossings_[entry.id].constraint == constraint && crossings_[entry.id].bottleneck == bottleneck)
        return entry.id;
    }
    return none;
  };
  const bool has_fewer_visitors = crossed.visitors.size() <= group.tight_visits.size() + group.loose_visits.size();
  Id id = has_fewer_visitors ? find_in(crossed.visitors)
                             : std::min(find_in(group.tight_visits), find_in(group.loose_visits));
  if (id != none) return id;
  id = crossings_.add({constraint, bottleneck, group.level});
  crossed.visitors.push(id, -group.level, among_visitors_);
  group.tight_visits.push(id, 0, among_visits_);
  return id;
}

void MaxMin::close_crossing(Id id) {
  const Crossing& crossing = crossings_[id];
  Constraint& crossed = constraints_[crossing.constraint];
  Constraint& group = constraints_[crossing.bottleneck];
  crossings_.remove(id);
  if (crossed.own == id) {
    crossed.own = none;
    return;
  }
  crossed.visitors.erase(id, among_visitors_);
  if (crossed.visitors.empty()) crossed.booked_load = 0;
  if (crossing.is_loose) crossed.loose_visitors.erase(id, among_loose_visitors_);
  (crossing.is_loose ? group.loose_visits : group.tight_visits).erase(id, among_visits_);
}

double MaxMin::peak_of(Id id) {
  Crossing& crossing = crossings_[id];
  if (crossing.at_peak > 0) return crossing.peak;
  crossing.peak = 0;
  for (Id use = crossing.first_use; use != none; use = uses_[use].next) crossing.count_peak(uses_[use].weight);
  return crossing.peak;
}

void MaxMin::retime(Id constraint) {
  if (!std::exchange(constraints_[constraint].is_retimed, true)) retimed_.push_back(constraint);
}

void MaxMin::update_due(Id id) {
  Constraint& group = constraints_[id];
  const bool was_due = std::exchange(group.is_due, !group.members.empty());
  if (!group.is_due) {
    if (was_due) due_.erase(id, among_due_);
    return;
  }
  const double ahead = group.members.top().key - group.clock;
  const Time due = std::max(ahead > 0 ? group.clock_read + ahead / group.level : now_, now_);
  was_due ? due_.change(id, due.seconds(), among_due_) : due_.push(id, due.seconds(), among_due_);
}

}  // namespace gridwright
