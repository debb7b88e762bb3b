#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/jobs_by_shape.hpp>

namespace gridwright {

void JobsByShape::add(JobId id) {
  if (id >= slots_.size()) slots_.resize(id + 1);
  ++slots_[id].version;
  if (!std::exchange(slots_[id].is_added, true)) added_.push_back(id);
}

void JobsByShape::sort_in() {
  for (const JobId id : added_) {
    slots_[id].is_added = false;
    const Member member{id, slots_[id].version, state_.jobs[id].estimate};
    if (!is_present(member)) continue;
    std::vector<Member>& members = groups_[shapes_.of(id)];
    members.push_back(member);
    if (member.estimate < members.front().estimate) std::swap(members.front(), members.back());
  }
  added_.clear();
}

void JobsByShape::tidy(std::vector<Member>& members) const {
  std::erase_if(members, [this](const Member& member) { return !is_present(member); });
  if (!members.empty()) std::iter_swap(members.begin(), std::ranges::min_element(members, {}, &Member::estimate));
}

}  // namespace gridwright
