#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/logs/pbs_message.hpp>
#include <gridwright/formats/logs/records.hpp>

namespace gridwright::logs {
namespace {

using M = PbsMessage;

struct Key {
  std::string_view name;
  std::string_view M::* value;
};

constexpr auto keys = std::to_array<Key>({
    {"user", &M::user},
    {"group", &M::group},
    {"account", &M::account},
    {"project", &M::project},
    {"jobname", &M::name},
    {"queue", &M::queue},
    {"ctime", &M::submit},
    {"etime", &M::eligible},
    {"start", &M::start},
    {"end", &M::end},
    {"Exit_status", &M::exit_status},
    {"exec_host", &M::hosts},
    {"exec_vnode", &M::vnodes},
    {"exec_gpus", &M::gpu_slots},
    {"resvID", &M::reservation},
    {"depend", &M::depend},
    {"resources_used.cput", &M::cpu_time},
    {"resources_used.walltime", &M::wall_time},
    {"Resource_List.walltime", &M::limit},
    {"Resource_List.ncpus", &M::cores},
    {"Resource_List.nodect", &M::node_count},
    {"Resource_List.nodes", &M::nodes},
    {"Resource_List.ngpus", &M::gpus},
    {"Resource_List.gpu", &M::gpus},
    {"Resource_List.mem", &M::memory},
    {"Resource_List.pmem", &M::memory_per_core},
    {"Resource_List.place", &M::place},
    {"Resource_List.feature", &M::features},
    {"Resource_List.qos", &M::qos},
});

double mebibytes_in(std::string_view size) { return size_in_mebibytes(size, 1 / mebibyte); }

/// The sum of one resource over `(a:ncpus=2)+(b:ncpus=4+c:ncpus=4)`; unknown if none has it.
double vnode_total(std::string_view vnodes, std::string_view key, double (*parse)(std::string_view)) {
  double total = Run::none;
  while (!(vnodes = after(vnodes, key)).empty()) {
    total = known_or(total, 0) + parse(take_while(vnodes, [](char c) { return c != ':' && c != '+' && c != ')'; }));
  }
  return total;
}

struct Slots {
  double count = 0;
  double hosts = 0;
};

/// In a list between plus signs, `n/3` is one slot, `n/0*8` eight, and `n/0-3,7` five.
Slots count_slots(std::string_view list) {
  Slots slots;
  for (std::string_view previous; !list.empty();) {
    std::string_view entry = take_piece(list, '+');
    const std::string_view host = take_piece(entry, '/');
    slots.hosts += host == std::exchange(previous, host) ? 0 : 1;
    if (contains(entry, "*")) {
      slots.count += digits_value(after(entry, "*"));
      continue;
    }
    do {
      std::string_view range = take_piece(entry, ',');
      const double first = digits_value(take_piece(range, '-'));
      slots.count += range.empty() ? 1 : digits_value(range) - first + 1;
    } while (!entry.empty());
  }
  return slots;
}

/// Torque's request, such as `2:ppn=8:gpus=1:avx+1:ppn=4`.
void read_node_request(std::string_view request, const WantedColumns& wanted, Run& run) {
  double cores = 0;
  double gpus = 0;
  for (bool is_first = true; !request.empty(); is_first = false) {
    std::string_view part = take_piece(request, '+');
    const double nodes = known_or(digits_value(take_piece(part, ':')), 1);
    double per_node = 1;
    while (!part.empty()) {
      std::string_view value = take_piece(part, ':');
      const std::string_view key = take_piece(value, '=');
      if (key == "ppn") per_node = known_or(digits_value(value), 1);
      if (key == "gpus") gpus += nodes * known_or(digits_value(value), 0);
      const bool is_gpu_mode = gpus > 0 && is_one_of(key, "default shared exclusive_thread exclusive_process");
      if (wanted.requests && is_first && value.empty() && !is_gpu_mode) append_item(run.features, key, '&');
    }
    cores += nodes * per_node;
  }
  if (cores > 0) run.cores = cores;
  if (gpus > 0) run.gpus = gpus;
}

void read_size(const PbsMessage& message, const WantedColumns& wanted, Run& run) {
  run.cores = digits_value(message.cores);
  run.nodes = digits_value(message.node_count);
  run.gpus = digits_value(message.gpus);
  read_node_request(message.nodes, wanted, run);
  run.memory = known_or(vnode_total(message.vnodes, ":mem=", mebibytes_in), mebibytes_in(message.memory));
  if (!is_known(run.memory)) run.memory_per_core = mebibytes_in(message.memory_per_core);
  run.gpus = known_or(vnode_total(message.vnodes, ":ngpus=", digits_value), run.gpus);
  if (!message.gpu_slots.empty()) run.gpus = count_slots(message.gpu_slots).count;

  run.lacks_allocation = message.hosts.empty() && message.vnodes.empty();
  if (run.lacks_allocation) return;
  const Slots slots = count_slots(message.hosts);
  const auto needed_count = [](std::string_view count) { return needed_number("ncpus in exec_vnode", count); };
  run.cores = known_or(vnode_total(message.vnodes, ":ncpus=", needed_count), slots.count);
  if (!is_known(run.cores)) throw InputError("exec_host is {}, which is not a list of slots", quote(message.hosts));
  if (slots.hosts > 0) run.nodes = slots.hosts;
}

JobState state_of(const PbsMessage& message, const Run& run) {
  constexpr double killed = 256;  // Plus the signal.
  const double status = loose_number(message.exit_status);
  if (!is_known(run.start)) return JobState::cancelled;
  if (!is_known(status)) return JobState::unstated;
  if (status == 0) return JobState::completed;
  if ((status < 0 || status > killed) && run.end - run.start >= run.limit) return JobState::timeout;
  return status > killed ? JobState::cancelled : JobState::failed;
}

}  // namespace

PbsMessage::PbsMessage(std::string_view text) {
  while (!(text = trim(text)).empty()) {
    const std::string_view key = take_while(text, [](char c) { return c != '=' && c != ' '; });
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    const bool is_quoted =
        (text.starts_with('"') || text.starts_with('\'')) && text.find(text.front(), 1) != std::string_view::npos;
    const char closer = is_quoted ? text.front() : ' ';
    if (is_quoted) text.remove_prefix(1);
    const std::string_view value = take_until(text, closer);
    const auto known = std::ranges::find(keys, key, &Key::name);
    if (known != keys.end() && (this->*known->value).empty()) this->*known->value = value;
  }
}

bool PbsMessage::is_whole() const {
  const bool is_clock = std::ranges::count(wall_time, ':') == 2 && wall_time[wall_time.size() - 3] == ':';
  return is_clock || (!cpu_time.empty() && is_known(digits_value(wall_time)) && !contains(cpu_time, ":"));
}

Run pbs_run(std::string_view id, const PbsMessage& message, const WantedColumns& wanted) {
  const auto time = [](std::string_view key, std::string_view text) {
    return text.empty() ? Run::none : needed_time(key, text);
  };
  const std::string_view project = message.project == "_pbs_project_default" ? "" : message.project;
  Run run{id,
          after(id, "."),
          message.name,
          message.user,
          message.group,
          message.account.empty() ? project : message.account,
          message.queue,
          message.qos,
          message.hosts};
  run.start = time("start", message.start);
  run.end = time("end", message.end);
  run.submit = known_or(time("ctime", message.submit), run.start);
  run.eligible = digits_value(message.eligible);
  run.limit = clock_seconds(message.limit);
  run.cpu_seconds = clock_seconds(message.cpu_time);
  if (!message.cpu_time.empty() && !is_known(run.cpu_seconds)) {
    throw InputError("resources_used.cput is {}, which is not a duration", quote(message.cpu_time));
  }
  run.state = state_of(message, run);
  read_size(message, wanted, run);
  if (!wanted.requests) return run;
  run.is_exclusive = contains(message.place, "excl");
  run.reservation = message.reservation;
  for (const std::string_view feature : split(message.features, ":,")) append_item(run.features, feature, '&');
  for (std::string_view condition : split(message.depend, ",")) {
    if (!is_one_of(take_piece(condition, ':'), "afterok afterany afternotok")) continue;
    for (std::string_view job : split(condition, ":")) append_item(run.after, take_piece(job, '@'), ' ');
  }
  return run;
}

}  // namespace gridwright::logs
