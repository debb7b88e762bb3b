#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

/// A run as the audit of a cluster sees it, rebuilt from its row of results alone.
struct AuditedRun {
  struct Part {
    NodeId node;
    Resources asked;
    Resources held;
  };

  Row row;
  Span span;
  Seconds suspended;
  Seconds limit;
  Credentials names;
  std::vector<Part> parts;
  bool predates_rules = false;  ///< The log started it before the replay opened.
};

/// No node or licence is overdrawn, and no node that is for one user has two.
void audit_capacity(const JobTable& table, const std::vector<AuditedRun>& runs, const Cluster& cluster, Faults& faults);

/// No run starts while that would pass a hard limit.
void audit_limits(const JobTable& table, const std::vector<AuditedRun>& runs, const Cluster& cluster, Faults& faults);

}  // namespace gridwright
