#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

/// The keys of one kind of record, separated by blanks. A word that ends in * stands for all that begin so.
struct Vocabulary {
  std::string_view modelled;
  std::string_view not_modelled;
  std::string_view irrelevant;
};

constexpr Vocabulary of_globals{
    "version SLURM_VERSION AccountingStorageEnforce AccountingStorageType DefMemPerCPU DefMemPerGPU DefMemPerNode "
    "FairShareDampeningFactor JobRequeue Licenses MaxMemPerCPU OverTimeLimit PreemptExemptTime PreemptMode "
    "PreemptParameters PreemptType PriorityCalcPeriod PriorityDecayHalfLife PriorityFavorSmall PriorityFlags "
    "PriorityMaxAge PriorityType PriorityUsageResetPeriod PriorityWeightAge PriorityWeightAssoc "
    "PriorityWeightFairshare "
    "PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES SchedulerParameters "
    "SchedulerType SelectType SelectTypeParameters TopologyPlugin",
    "BurstBufferType CompleteWait FederationParameters MaxMemPerNode MCSPlugin NodeFeaturesPlugins "
    "PrioritySiteFactorPlugin SuspendTime",
    "AccountingStor* AcctGather* AllowSpecResourcesUsage Auth* Backup* BatchStartTimeout Bcast* BurstBufferParameters "
    "CacheGroups Cert* CheckpointType CliFilter* ClusterName CommunicationParameters ControlAddr ControlMachine "
    "CoreSpecPlugin CpuFreq* CredType CryptoType DataParserParameters DebugFlags DefaultStorage* DefCpuPerGPU "
    "DependencyParameters DisableRootJobs EioTimeout EnforcePartLimits Epilog* ExtSensors* FastSchedule FirstJobId "
    "GetEnvTimeout GpuFreqDef GresTypes GroupUpdate* HashPlugin HealthCheck* HttpParserType InactiveLimit "
    "InteractiveStepOptions JobAcctGather* JobCheckpointDir JobComp* JobContainerType JobCredential* JobFileAppend "
    "JobSubmitPlugins KeepAliveTime KillOnBadExit KillWait Launch* LicenseParameters LogTimeFormat MailDomain MailProg "
    "MaxArraySize MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId MaxNodeCount MaxStepCount MaxTasksPerNode "
    "MCSParameters MemLimitEnforce MessageTimeout Metrics* MinJobAge Mpi* NamespaceType PluginDir PlugStackConfig "
    "PowerParameters PowerPlugin PrEp* PriorityParameters PrioritySiteFactorParameters PrivateData ProctrackType "
    "Prolog* Propagate* RebootProgram ReconfigFlags RequeueExit* Resume* Resv* ReturnToService RoutePlugin "
    "SallocDefaultCommand SbcastParameters SchedulerAuth SchedulerPort SchedulerRootFilter SchedulerTimeSlice "
    "ScronParameters Slurmctld* Slurmd* Slurmrestd* SlurmSchedLog* Slurmstepd* SlurmUser Srun* StateSaveLocation "
    "SuspendExc* SuspendProgram SuspendRate SuspendTimeout SwitchParameters SwitchType TaskEpilog TaskPlugin* "
    "TaskProlog TCPTimeout TLS* TmpFS TopologyParam TrackWCKey TreeWidth UnkillableStep* UrlParserType UsePAM "
    "VSizeFactor WaitTime X11Parameters"};

constexpr Vocabulary of_parameters{
    "assoc_limit_stop batch_sched_delay bf_interval bf_max_job_assoc bf_max_job_part bf_max_job_start bf_max_job_test "
    "bf_max_job_user bf_max_job_user_part bf_min_age_reserve bf_min_prio_reserve bf_resolution bf_window "
    "default_queue_depth defer defer_batch max_job_bf partition_job_depth preempt_youngest_first sched_interval "
    "sched_max_job_start sched_min_interval",
    "bf_busy_nodes bf_job_part_count_reserve bf_licenses bf_max_job_array_resv bf_node_space_size bf_topopt* "
    "bf_window_linear pack_serial_at_end preempt_reorder_count preempt_strict_order requeue_delay",
    "allow_zero_lic bb_array_stage_cnt bf_continue bf_hetjob* bf_max_time bf_one_resv_per_job bf_running_job_reserve "
    "bf_yield* build_queue_timeout correspond_after_task_cnt delay_boot disable_* enable_* extra_constraints ignore_* "
    "kill_invalid_depend max_array_tasks max_depend_depth max_rpc_cnt max_sched_time max_script_size "
    "max_submit_line_size max_switch_wait no_backup_scheduling nohold_on_prolog_fail reduce_completing_frag "
    "requeue_on_resume_failure salloc_wait_nodes sbatch_wait_nodes spec_cores_first step_retry* time_min_as_soft_limit "
    "whole_hetjob"};

constexpr Vocabulary of_nodes{
    "Boards CoresPerSocket CPUs Feature Features Gres MemSpecLimit Procs RealMemory Sockets SocketsPerBoard State "
    "ThreadsPerCore TmpDisk Weight",
    "CoreSpecCount CpuSpecList RestrictedCoresPerGPU",
    "BcastAddr CpuBind NodeAddr NodeHostname Parameters Port Reason Topology"};

constexpr Vocabulary of_partitions{
    "AllowAccounts AllowQos Default DefaultTime DefMemPerCPU DefMemPerGPU DefMemPerNode DenyAccounts DenyQos "
    "MaxMemPerCPU MaxNodes MaxTime Nodes OverSubscribe PreemptMode Priority PriorityJobFactor PriorityTier QOS Shared "
    "State TRESBillingWeights",
    "ExclusiveTopo ExclusiveUser GraceTime LLN MaxCPUsPerNode MaxCPUsPerSocket MaxMemPerNode OverTimeLimit "
    "SelectTypeParameters SuspendTime",
    "AllocNodes AllowGroups Alternate CpuBind DefCpuPerGPU DisableRootJobs Hidden MinNodes PowerDownOnIdle ReqResv "
    "ResumeTimeout RootOnly SuspendTimeout Topology"};

constexpr std::string_view unmodelled_limits =
    "GraceTime GrpJobsAccrue GrpTRESMins GrpWall LimitFactor MaxJobsAccrue* MaxTRESPerNode MinPrioThres* UsageThres* "
    "GrpCPU* GrpNodes GrpMem* MaxCPU* MaxNodes*";

constexpr Vocabulary of_qos{"Flags Preempt PreemptExemptTime PreemptMode Priority UsageFactor", unmodelled_limits,
                            "Descr* ID MinTRES*"};

constexpr Vocabulary of_associations{
    "DefaultAccount DefaultQOS DefQOS Fairshare Priority RawUsage Share Shares", unmodelled_limits,
    "AdminLevel Classification Comment Coordinator DefaultWCKey Description Flags Organization QOS QosLevel WCKeys"};

constexpr Vocabulary of_reservations{
    "Accounts Duration EndTime Flags Groups NodeName Nodes QOS StartTime TimeEnd TimeStart Users", "CoreIDs Licenses",
    "Allowed* Assoc* BurstBuffer Comment CoreCnt Features ID MaxStartDelay NodeCnt "
    "NodeInx PartitionName State TRES UnusedWall Watts"};

Vocabulary vocabulary_of(Kind kind) {
  constexpr std::array all{of_globals, of_parameters,   of_nodes,        of_partitions,
                           of_qos,     of_associations, of_associations, of_reservations};
  const auto index = static_cast<std::size_t>(kind);
  return index < all.size() ? all[index] : Vocabulary{.irrelevant = "*"};
}

bool is_listed(std::string_view key, std::string_view words) {
  while (!words.empty()) {
    const std::string_view word = take_until(words, ' ');
    const std::size_t stem = word.size() - 1;
    if (word.ends_with('*') ? equal_ignoring_case(key.substr(0, stem), word.substr(0, stem))
                            : equal_ignoring_case(key, word))
      return true;
  }
  return false;
}

bool changes_nothing(std::string_view value) {
  return is_unlimited(value) || is_one_of(value, "0 NO NONE 00:00:00 0.000000") || value.ends_with("/none") ||
         value.starts_with("0 ");
}

std::string_view why_it_is_idle(const Entry& entry) {
  const std::string key = to_lower(entry.key);
  if (key.starts_with("bf_")) return "backfill is off";
  if (key.starts_with("preempt")) return "PreemptType does not use it";
  if (key.find("memper") != std::string::npos) return "SelectTypeParameters does not schedule memory";
  if (key.starts_with("priority") || key.starts_with("fairshare")) return "the weight of its factor is 0";
  return "the rest of the configuration does not use it";
}

void judge(Entry& entry) {
  const Vocabulary known = vocabulary_of(entry.kind);
  if (is_listed(entry.key, known.modelled)) return entry.judge(Effect::irrelevant, std::string(why_it_is_idle(entry)));
  if (is_listed(entry.key, known.not_modelled))
    return entry.judge(changes_nothing(entry.value) ? Effect::irrelevant : Effect::not_modelled);
  if (entry.kind == Kind::gres) return entry.judge(Effect::irrelevant, "GPUs are counted from the Gres of slurm.conf");
  if (entry.kind == Kind::network_switch)
    return entry.judge(Effect::irrelevant, "it takes TopologyPlugin=topology/tree, and only Nodes count");
  if (is_one_of(entry.key, "AllowGroups"))
    return entry.judge(Effect::irrelevant, "a log has only each job's primary group, so all groups are allowed");
  if (is_listed(entry.key, known.irrelevant)) return entry.judge(Effect::irrelevant);

  std::vector<std::string_view> keys =
      entry.kind >= Kind::qos && entry.kind <= Kind::user ? limit_key_names() : std::vector<std::string_view>();
  for (const std::string_view words : {known.modelled, known.not_modelled, known.irrelevant})
    std::ranges::copy_if(split(words, " "), std::back_inserter(keys),
                         [](std::string_view word) { return !word.ends_with('*'); });
  entry.remark = suggest(entry.key, keys);
}

}  // namespace

bool is_global_key(std::string_view key) {
  return is_listed(key, of_globals.modelled) || is_listed(key, of_globals.not_modelled) ||
         is_listed(key, of_globals.irrelevant);
}

void judge_the_rest(Records& records) {
  for (Entry& entry : records.entries()) {
    if (entry.effect == Effect::unknown) judge(entry);
  }
}

}  // namespace gridwright::slurm
