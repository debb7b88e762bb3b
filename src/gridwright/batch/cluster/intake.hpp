#pragma once

#include <array>
#include <map>
#include <string_view>

#include <gridwright/batch/cluster/node_search.hpp>
#include <gridwright/batch/cluster/throttles.hpp>

namespace gridwright {

/// Turns rows of the job table into what a scheduler works with. What many jobs share is worked out once.
class Intake {
 public:
  Intake(const Cluster& cluster, const JobTable& jobs, NodeSearch& search, Throttles& throttles, Closures& closures);

  /// Sets the job's identity, demand and limit.
  void describe(Row row, ClusterJob& job);

  /// Why a job that has its estimate could never start, as a key of `skipped`; empty if it could.
  std::string_view refusal(ClusterJob& job, Time now);

  /// Finds a placement from `now` on the nodes that the log names, or else on any that suit the job. No rule of a
  /// queue, limit or coming reservation stands in the way.
  bool place_as_logged(ClusterJob& job, Time now);

 private:
  const Identity& identity_of(Row row);
  const Eligible& eligible_for(Row row, const Identity& identity, const GroupDemand& group);
  void describe_groups(Row row, ClusterJob& job);
  void add_up(Demand& demand) const;
  std::string_view lack_of_nodes(ClusterJob& job);
  bool is_always_closed_out(const ClusterJob& job, Time now);

  const Cluster& cluster_;
  const JobTable& jobs_;
  NodeSearch& search_;
  Throttles& throttles_;
  Closures& closures_;
  NodeNames node_names_;
  double all_cores_;
  double all_memory_ = 0;
  double all_disk_ = 0;

  ByCredential<Names> credential_names_;
  std::map<std::array<NameId, 5>, Identity> identities_;
  std::map<std::array<NameId, 6>, Eligible> eligible_;
  std::map<NameId, std::vector<TaskGroup>> groups_;
  std::map<NameId, NodeSet> data_;
  Placement trial_;
};

}  // namespace gridwright
