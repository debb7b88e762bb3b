#include <algorithm>
#include <array>
#include <optional>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>

#include "command.hpp"
#include "printing.hpp"

namespace gridwright::cli {
namespace {

constexpr std::string_view slurm_script =
    R"(# Run this in an empty folder on the cluster, as a user who may see all jobs. It only reads from Slurm.
export TZ=UTC
unset SLURM_TIME_FORMAT
from={from}
to={to}

scontrol show config > config.txt
conf=$(sed -n 's/^SLURM_CONF *= *//p' config.txt)
cluster=$(sed -n 's/^ClusterName *= *//p' config.txt)
# Also copy any file that slurm.conf includes.
cp "$conf" slurm.conf
topology=$(dirname "$conf")/topology.conf
[ ! -f "$topology" ] || cp "$topology" topology.conf

# --duplicates keeps the earlier runs of requeued jobs. Steps carry the CPU time, so there is no -X.
sacct --allusers --duplicates --parsable2 --noconvert --starttime "$from" --endtime "$to" \
  --format JobID,Cluster,User,Group,Account,Partition,QOS,State,Submit,Eligible,Start,End,Elapsed,Suspended,Timelimit,NNodes,AllocCPUS,TotalCPU,AllocTRES,ReqTRES,NodeList,Reservation,Constraints \
  | gzip > jobs.sacct.gz

sacctmgr dump "$cluster" file=associations.cfg
sacctmgr --parsable2 show qos > qos.txt
sacctmgr --parsable2 show event cluster="$cluster" start="$from" end="$to" \
  format=NodeName,TimeStart,TimeEnd,State > events.txt
sacctmgr --parsable2 show reservation cluster="$cluster" start="$from" end="$to" \
  format=Name,NodeName,TimeStart,TimeEnd,Flags > reservations.txt

# Usage as it is now. Keep it for a log that begins today.
sshare --all --parsable2 --format Account,User,Partition,RawShares,RawUsage > shares.txt

cat > site.toml << END
config_files = ["slurm.conf", "config.txt", "associations.cfg", "qos.txt", "events.txt", "reservations.txt"]

[workload]
file = "jobs.sacct.gz"
# Fair share starts empty. To let it fill, move this a week later and add: warmup = "7d"
from = "$from"
END

# Then, on any machine: gridwright simulate site.toml
)";

constexpr std::string_view lsf_script =
    R"(# Run this in an empty folder on the master host, as the LSF administrator. It only reads from LSF.
# LSF writes Unix seconds, so no time zone is involved.
from={from}
cluster=$(lsid | sed -n 's/^My cluster name is //p')
top=$(sed -n 's/^LSB_SHAREDIR=//p' "$LSF_ENVDIR/lsf.conf")

# lsb.acct has the finished jobs, and lsb.events also those that still run.
mkdir -p lsf-logs
find "$top/$cluster/logdir" -maxdepth 1 \( -name 'lsb.acct*' -o -name 'lsb.events*' \) ! -name '*.index' \
  -newermt "$from UTC" -exec cp {{}} lsf-logs \;
bhosts -w > hosts.txt

# Then, on any machine, with the sum of MAX in hosts.txt as the cores:
#   gridwright usage lsf-logs --from {from} --to {to}
#   gridwright simulate lsf-logs --cores CORES
)";

constexpr std::string_view pbs_script = R"(# Run this in an empty folder on the server, as root. It only reads from PBS.
from={from}
[ ! -f /etc/pbs.conf ] || . /etc/pbs.conf

# There is a file for each day. Torque keeps them under /var/spool/torque.
mkdir -p pbs-logs
find "${{PBS_HOME:-/var/spool/torque}}/server_priv/accounting" -type f -newermt "$from UTC" -exec cp {{}} pbs-logs \;
pbsnodes -a > nodes.txt
date +%z > zone.txt

# Then, on any machine, with the server's zone, and the sum of ncpus or np in nodes.txt as the cores:
#   gridwright usage pbs-logs --tz ZONE --from {from} --to {to}
#   gridwright simulate pbs-logs --tz ZONE --cores CORES
)";

/// The option as the schedulers' commands take a time, or else a shell command that gives it.
std::string time_for(const Arguments& arguments, std::string_view option, std::string_view otherwise) {
  const std::optional<std::string> text = arguments.value(option);
  if (!text) return fmt::format("$(date -u -d '{}' +%FT%T)", otherwise);
  const std::optional<double> date = parse_date(*text, Zone());
  if (!date) throw InputError("--{}: expected a date such as 2025-03-01, not {}", option, quote(*text));
  std::string stamp = Zone().format(*date);
  std::ranges::replace(stamp, ' ', 'T');
  return stamp;
}

void collect(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> systems{"slurm", "lsf", "pbs"};
  const auto* const system =
      arguments.inputs.size() == 1 ? std::ranges::find(systems, to_lower(arguments.inputs.front())) : systems.end();
  if (system == systems.end()) throw InputError("name one scheduler: slurm, lsf or pbs");
  const std::string from = time_for(arguments, "from", "30 days ago");
  const std::string to = time_for(arguments, "to", "now");
  if (arguments.has("from") && arguments.has("to") && to <= from) throw InputError("--to must be after --from");
  const std::string_view script = std::array{slurm_script, lsf_script, pbs_script}[system - systems.begin()];
  print(fmt::format(fmt::runtime(script), fmt::arg("from", from), fmt::arg("to", to)));
}

}  // namespace

Command collect_command() {
  return {.name = "collect",
          .summary = "Print the commands that export a cluster's log and configuration",
          .inputs = "SCHEDULER",
          .inputs_help = "slurm, lsf or pbs",
          .options = {{"from", "DATE", "Export from this date, in UTC; 30 days ago by default"},
                      {"to", "DATE", "Up to this one; now by default"}},
          .example = "gridwright collect slurm --from 2025-01-01 --to 2025-02-01",
          .run = collect};
}

}  // namespace gridwright::cli
