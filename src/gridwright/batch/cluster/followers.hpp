#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include <gridwright/batch/cluster/shapes.hpp>

namespace gridwright {

/// The waiting jobs that a scheduler need not look at. A job follows a leader of the same shape that will always
/// outrank it, and that could start wherever it could. Of n jobs of one shape with random limits, about log n follow
/// none.
class Followers {
 public:
  /// A job that is in sight. It can follow only one of its own kind that comes before it in `order`.
  struct Candidate {
    std::tuple<ShapeId, std::uint32_t, Seconds> kind;
    std::uint64_t order;
    JobId id;
  };

  /// The scheduler has looked at so many jobs that it might have been spared.
  void note_work(std::size_t jobs) { work_ += jobs; }

  /// Looking for followers costs as much as several passes, and gains nothing on a short queue.
  [[nodiscard]] bool is_worth_looking(std::size_t in_sight) const {
    constexpr std::size_t short_queue = 64;
    return in_sight > short_queue && work_ >= std::max(8 * in_sight, 32 * left_in_sight_);
  }

  /// Sorts the candidates, and chains each to the nearest one before it that `can_lead(leader, follower)`.
  template <class CanLead>
  void hide(std::vector<Candidate>& candidates, std::size_t in_sight, CanLead can_lead) {
    std::ranges::sort(candidates, {}, [](const Candidate& job) { return std::tie(job.kind, job.order); });
    std::vector<const Candidate*> leaders;
    for (const Candidate& job : candidates) {
      if (job.id >= links_.size()) links_.resize(job.id + 1);
      while (!leaders.empty() && (leaders.back()->kind != job.kind || !can_lead(leaders.back()->id, job.id)))
        leaders.pop_back();
      if (!leaders.empty() && job.id != watched_) {
        links_[job.id].leader = leaders.back()->id;
        links_[job.id].next = std::exchange(links_[leaders.back()->id].first, job.id);
        ++hidden_;
        --in_sight;
      }
      leaders.push_back(&job);
    }
    work_ = 0;
    left_in_sight_ = in_sight;
  }

  [[nodiscard]] std::size_t hidden() const { return hidden_; }
  [[nodiscard]] bool is_hidden(JobId id) const { return id < links_.size() && links_[id].leader != none; }
  [[nodiscard]] JobId leader_of(JobId hidden) const { return links_[hidden].leader; }
  [[nodiscard]] bool leads(JobId id) const { return id < links_.size() && links_[id].first != none; }

  /// Asks `is_released(follower)` of those directly behind a job. The ones that go keep their own followers.
  template <class Predicate>
  void release_if(JobId leader, Predicate is_released) {
    if (!leads(leader)) return;
    for (JobId* link = &links_[leader].first; *link != none;) {
      Links& follower = links_[*link];
      if (is_released(*link)) {
        follower.leader = none;
        *link = follower.next;
        --hidden_;
      } else {
        link = &follower.next;
      }
    }
  }

  /// Calls `reveal(follower)` for all those directly behind a job, and releases them.
  template <class Reveal>
  void release(JobId leader, Reveal reveal) {
    release_if(leader, [&](JobId id) {
      reveal(id);
      return true;
    });
  }

  /// The jobs to release, in this order, for a job to be in sight and lead none.
  [[nodiscard]] std::vector<JobId> chain_to(JobId id) const {
    std::vector<JobId> chain{id};
    while (is_hidden(chain.back())) chain.push_back(links_[chain.back()].leader);
    std::ranges::reverse(chain);
    return chain;
  }

  /// This job is not to be hidden again.
  void watch(JobId id) { watched_ = id; }

  /// Calls `visit(leader, follower)` for the jobs behind the `leaders`, and behind each for which it returns true.
  template <class Visitor>
  void visit_behind(std::vector<JobId> leaders, Visitor visit) const {
    while (!leaders.empty()) {
      const JobId leader = leaders.back();
      leaders.pop_back();
      for (JobId id = leads(leader) ? links_[leader].first : none; id != none; id = links_[id].next) {
        if (visit(leader, id)) leaders.push_back(id);
      }
    }
  }

 private:
  static constexpr JobId none = std::numeric_limits<JobId>::max();

  struct Links {
    JobId leader = none;
    JobId first = none;  ///< Of its followers.
    JobId next = none;   ///< Behind the same leader.
  };

  std::vector<Links> links_;  ///< By job.
  JobId watched_ = none;
  std::size_t hidden_ = 0;
  std::size_t work_ = 0;
  std::size_t left_in_sight_ = 0;
};

}  // namespace gridwright
