#pragma once

#include <gridwright/formats/slurm/records.hpp>
#include <gridwright/formats/slurm/slurm_config.hpp>

// The steps of reading Slurm's configuration, in their order.
namespace gridwright::slurm {

/// What the cluster's own record of a node leaves out.
struct NodeFacts {
  double memory = 0;
  std::int32_t core_step = 1;
};

struct Reading {
  const Sources& sources;
  Cluster& cluster;
  Records records;
  Config config;

  bool shares_nodes = true;
  bool schedules_memory = false;
  std::vector<NodeFacts> node_facts;
  Names switched_off;  ///< Nodes that are DOWN throughout, and so are not part of the cluster.

  /// Whether a setting that the files leave out has the default of Slurm 23.11 and later. Throws InputError if that
  /// depends on a version that is not known.
  bool has_new_default(std::string_view key, std::string_view before, std::string_view since);
};

bool is_slurm_conf(std::string_view text);
void read_slurm_conf(const ConfigFile& file, Records& records);

/// `sacctmgr dump`
bool is_dump(std::string_view text);
void read_dump(const ConfigFile& file, Records& records);

/// `sacctmgr show qos`, `event` and `reservation`, and `sshare`.
bool is_table(std::string_view text);
void read_table(const ConfigFile& file, Records& records);

void read_priority(Reading& reading);
void read_nodes(Reading& reading);
void read_partitions(Reading& reading);
void read_qos(Reading& reading);
void read_associations(Reading& reading);
void read_limits(Reading& reading);
void read_downtime(Reading& reading);
void read_scheduling(Reading& reading);
void read_preemption(Reading& reading);

/// The nodes of a host list that may also have ALL and the names of node sets. Throws InputError for an unknown name.
NodeSet nodes_named(const Entry& entry, Reading& reading, const NodeNames& names);

/// A list such as `CPU=1.0,Mem=0.25G,GRES/gpu=2`.
ResourceWeights read_weights(Entry& entry);

/// The account above an account or user; null for the root.
const Record* parent_of(Records& records, const Record& record);

/// An association's own setting, or else that of the nearest account above it.
Entry* inherited(Records& records, const Record& record, std::string_view keys);

std::vector<std::string_view> limit_key_names();

/// Whether slurm.conf has such a key.
bool is_global_key(std::string_view key);

/// Gives a verdict on each entry that no step has taken.
void judge_the_rest(Records& records);

}  // namespace gridwright::slurm
