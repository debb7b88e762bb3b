#include <algorithm>
#include <array>
#include <vector>

#include <gridwright/core/text.hpp>
#include <gridwright/model/job_columns.hpp>

namespace gridwright {
namespace {

using enum CellType;
using J = JobTable;

constexpr auto columns = std::to_array<JobColumn>({
    {"id", &J::id, text, "the job's name in its log, with any array index", "job job_id job_number"},
    {"cluster", &J::cluster, text, "the cluster whose log it is"},
    {"attempt", &J::attempt, count, "which run of a requeued job this is, from 1"},
    {"name", &J::name, text, "the name that its user gave it", "job_name"},
    {"submit", &J::submit, instant, "when it was submitted",
     "submit_time submitted submission submission_time arrival arrival_time"},
    {"eligible", &J::eligible, instant, "when it was free to start, after holds and begin times", "eligible_time"},
    {"after", &J::after, text, "ids of the jobs that must end first, separated by blanks", "depends_on dependencies"},
    {"runtime", &J::runtime, duration, "how long it runs", "run duration elapsed execution_time"},
    {"work", &J::work, number, "in place of `runtime`: operations per core, divided by the core's speed", "length"},
    {"limit", &J::limit, duration, "the wall time requested; `unlimited` or `inf` for the most that its queue allows",
     "time_limit estimate requested_time requested_walltime"},
    {"cores", &J::cores, count, "cores asked for, in total; 1 by default",
     "procs processors cpus ncpus nprocs ncores num_cores num_cpus num_procs slots pes"},
    {"nodes", &J::nodes, count, "nodes asked for", "nnodes num_nodes"},
    {"memory", &J::memory, mebibytes, "memory per node, MiB", "mem"},
    {"memory_per_core", &J::memory_per_core, mebibytes, "memory per core, MiB", "mem_per_cpu"},
    {"disk", &J::disk, mebibytes, "local disk per node, MiB"},
    {"gpus", &J::gpus, count, "GPUs per node", "gpu ngpus"},
    {"gpu_type", &J::gpu_type, text, "the kind of GPU"},
    {"features", &J::features, text, "features that its nodes must have", "constraints constraint"},
    {"licenses", &J::licenses, text, "counted licences, as `name:count,...`", "licences"},
    {"exclusive", &J::exclusive, flag, "whether it holds whole nodes"},
    {"groups", &J::groups, text, "the requests of each of its task groups"},
    {"reservation", &J::reservation, text, "the reservation that it asks to run in"},
    {"user", &J::user, text, "who submitted it", "user_name user_id owner uid"},
    {"group", &J::group, text, "the user's group", "group_id gid"},
    {"account", &J::account, text, "the account or project charged", "project"},
    {"queue", &J::queue, text, "its queue, Slurm partition or Maui class", "partition class"},
    {"qos", &J::qos, text, "its quality of service"},
    {"site", &J::site, text, "the site that it must run at; in results, where it ran"},
    {"host", &J::host, text, "the host that it must run on"},
    {"input", &J::input, bytes, "bytes to send before it runs", "input_size"},
    {"output", &J::output, bytes, "bytes to return after it has run", "output_size"},
    {"data_location", &J::data_location, text, "the nodes that already hold its input"},
    {"files", &J::files, text, "the named files that it reads"},
    {"start", &J::start, instant, "when it started; empty if it never ran", "start_time started"},
    {"end", &J::end, instant, "when it ended; empty if it never ran", "end_time ended finish finish_time"},
    {"state", &J::state, state, "how it ended", "status"},
    {"reason", &J::reason, text, "why it never ran, or was requeued"},
    {"hosts", &J::hosts, text, "the nodes that it ran on", "node_list"},
    {"allocated_cores", &J::allocated_cores, count, "cores that it held", "alloc_cpus"},
    {"allocated_gpus", &J::allocated_gpus, count, "GPUs that it held, in total"},
    {"allocated_memory", &J::allocated_memory, mebibytes, "memory that it held, in total, MiB"},
    {"cpu_seconds", &J::cpu_seconds, duration, "CPU time used, over all its cores", "cpu_time total_cpu"},
    {"suspended", &J::suspended, duration, "time between start and end that it did not run"},
    {"billing", &J::billing, number, "Slurm's weighted count of what it held"},
    {"cost", &J::cost, number, "what it paid"},
    {"logged_start", &J::logged_start, instant, "in results, when it really started"},
    {"logged_end", &J::logged_end, instant, "in results, when it really ended"},
});

std::string without_spacing(std::string_view name) {
  std::string bare = to_lower(name);
  std::erase_if(bare, [](char c) { return c == '_' || c == '-' || is_blank(c); });
  return bare;
}

double as_number(Time value) { return value.seconds(); }
double as_number(double value) { return value; }
double as_number(std::int32_t value) { return is_known(value) ? value : unknown<double>; }
double as_number(const auto& /*textual*/) { return unknown<double>; }

std::string_view as_text(std::string_view value) { return value; }
std::string_view as_text(JobState value) { return to_string(value); }
std::string_view as_text(const auto& /*numeric*/) { return {}; }

void store(Column<Time>& column, Row row, double value) { column.set(row, Time(value)); }
void store(Column<double>& column, Row row, double value) { column.set(row, value); }
void store(Column<std::int32_t>& column, Row row, double value) { column.set(row, static_cast<std::int32_t>(value)); }
void store(auto& /*textual*/, Row /*row*/, double /*value*/) {}

}  // namespace

bool JobColumn::is_in(const JobTable& jobs) const {
  return std::visit([&](auto column) { return !(jobs.*column).empty(); }, member);
}

double JobColumn::number(const JobTable& jobs, Row row) const {
  return std::visit([&](auto column) { return as_number((jobs.*column)[row]); }, member);
}

std::string_view JobColumn::text(const JobTable& jobs, Row row) const {
  return std::visit([&](auto column) { return as_text((jobs.*column)[row]); }, member);
}

void JobColumn::set_number(JobTable& jobs, Row row, double value) const {
  std::visit([&](auto column) { store(jobs.*column, row, value); }, member);
}

std::span<const JobColumn> job_columns() { return columns; }

const JobColumn* find_job_column(std::string_view name) {
  static const std::vector<std::string> spellings = [] {
    std::vector<std::string> all;
    for (const JobColumn& column : columns) {
      std::string& words = all.emplace_back(std::string(column.name) + " " + std::string(column.aliases));
      std::erase(words, '_');
    }
    return all;
  }();
  const std::string bare = without_spacing(name);
  const auto found = std::ranges::find_if(spellings, [&](const std::string& words) { return is_one_of(bare, words); });
  return found == spellings.end() ? nullptr : &columns[found - spellings.begin()];
}

std::string suggest_job_column(std::string_view name) {
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &JobColumn::name);
  return suggest(name, names);
}

}  // namespace gridwright
