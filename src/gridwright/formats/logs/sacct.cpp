#include <algorithm>
#include <atomic>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/sacct_layout.hpp>
#include <gridwright/formats/logs/sacct_resaved.hpp>
#include <gridwright/formats/logs/slurm_fields.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright::logs {
namespace {

using enum SacctField;

/// One file's columns, and what its parsers noticed.
struct Dump {
  SacctLayout layout;
  std::string header;
  DateOrder date_order;
  std::atomic<std::size_t> hour_off = 0;
  std::atomic<std::size_t> continued_lines = 0;
  std::atomic<bool> has_steps = false;

  [[nodiscard]] std::string_view id_of(const SacctCells& cells) const {
    return layout.cell(cells, layout.has(id) ? id : raw_id);
  }
  [[nodiscard]] bool has_ids() const { return layout.has(id) || layout.has(raw_id); }
  [[nodiscard]] bool has_stamps() const {
    return layout.has(submit) || layout.has(eligible) || layout.has(start) || layout.has(end);
  }

  [[nodiscard]] bool is_step(const SacctCells& cells) const {
    if (!has_ids()) return layout.cell(cells, user).empty();
    std::string_view text = id_of(cells);
    take_while(text, [](char c) { return c != '.' && c != '['; });
    return text.starts_with('.');
  }

  /// Whether a line is a whole row, and not a step's.
  [[nodiscard]] bool is_job(SacctCells cells) const {
    const bool has_plain_id = cells.size() == layout.size() && is_slurm_id(id_of(cells));
    if (!has_plain_id && !layout.is_record(cells)) return false;
    try {
      if (cells.size() > layout.size()) layout.realign(cells);
    } catch (const InputError&) {
      return true;  // Its parser reports it.
    }
    return !is_step(cells);
  }
};

/// Parses one chunk.
class SacctRows {
 public:
  SacctRows(Dump& dump, const ReadOptions& options, Chunk& chunk)
      : dump_(dump),
        layout_(dump.layout),
        wanted_(options.wanted),
        chunk_(chunk),
        stamps_(options.zone, dump.date_order) {}

  void read() {
    for (std::string_view rest = chunk_.text; !rest.empty();) {
      cells_.take_line(rest, layout_.separator());
      if (cells_.size() < layout_.size()) {
        if (trim(cells_.text()).empty() || continues_last_cell() || cells_.text().starts_with('#')) continue;
        join_lines(rest);
      } else if (!layout_.ends_well(cells_)) {
        join_lines(rest);
      }
      read_record(chunk_, cells_.text(), [&] { read_row(); });
    }
    if (has_steps_) dump_.has_steps = true;
  }

 private:
  [[nodiscard]] std::string_view cell(SacctField field) const { return layout_.cell(cells_, field); }

  /// Whether a short line is the rest of the text that ended the row before it.
  bool continues_last_cell() {
    const bool may_hold_separators = layout_.last_field() == submit_line;
    if (!may_go_on_ || (cells_.size() > 1 && !may_hold_separators) || layout_.begins_record(cells_)) return false;
    ++dump_.continued_lines;
    return true;
  }

  void join_lines(std::string_view& rest) {
    constexpr int most_lines = 1000;
    if (!layout_.may_continue(cells_.size())) return;
    SacctCells joined = cells_;
    std::string_view ahead = rest;
    for (int line = 0; line < most_lines && !ahead.empty(); ++line) {
      next_.take_line(ahead, layout_.separator());
      // A row that was cut short must not swallow the next. Where rows begin with text, its last line looks whole too.
      if (joined.size() > 1 && layout_.is_record(next_)) return;
      joined.join(next_);
      if (joined.size() >= layout_.size() && layout_.ends_well(joined)) break;
    }
    if (!layout_.is_record(joined)) return;
    if (cells_.size() == 1) ++dump_.continued_lines;
    cells_ = std::move(joined);
    rest = ahead;
  }

  void read_row() {
    may_go_on_ = false;
    if (cells_.size() < layout_.size()) {
      throw InputError("this row has {} cells for {} columns", cells_.size(), layout_.size());
    }
    if (cells_.size() > layout_.size()) layout_.realign(cells_);
    const std::string_view job = dump_.id_of(cells_);
    if (!is_slurm_id(job)) {
      if (trim_unseen(cells_.text()) == dump_.header) return;  // Dumps that were joined repeat it.
      if (trim(cells_.text()).find_first_not_of(layout_.separator()) == std::string_view::npos) return;
      if (dump_.has_ids()) throw InputError("JobID is {}, which is not a job's id", quote(job));
    }
    // A spreadsheet turns step 7.0 into the number 7.
    if (dump_.is_step(cells_) || (has_user_ && cell(user).empty() && job == job_)) {
      has_steps_ = true;
      read_step(job);
    } else {
      read_allocation(job);
    }
    may_go_on_ = layout_.ends_in_free_text() && !job.ends_with(".extern") &&
                 (!job.ends_with(".batch") || layout_.last_field() != name);
  }

  /// A job's own row sums its steps. Where it says 0, only steps show that anything was measured.
  void read_step(std::string_view step) {
    if (!awaits_steps_ || take_piece(step, '.') != job_) return;
    Seconds used = cpu_time();
    if (!(used > 0) && layout_.has(usage)) {
      std::string_view list = cell(usage);
      if (list.starts_with("cpu=")) used = clock_seconds(take_piece(list, ',').substr(4));
    }
    const std::size_t row = chunk_.jobs.size() - 1;
    const Seconds total = known_or(chunk_.jobs.cpu_seconds[row], 0) + used;
    if (total > 0 || (total == 0 && chunk_.jobs.state[row] != JobState::running)) {
      chunk_.jobs.cpu_seconds.set(row, std::min(total, longest_time));
    }
  }

  void read_allocation(std::string_view job) {
    awaits_steps_ = false;
    Run run{job,         cell(cluster),           cell(name),      cell(layout_.has(user) ? user : uid),
            cell(group), cell(account),           cell(partition), cell(qos),
            cell(hosts), slurm_state(cell(state))};
    const Seconds used = cpu_time();
    if (used > 0) run.cpu_seconds = used;
    run.limit = slurm_limit(cell(limit));
    read_times(run);
    read_size(run);
    if (wanted_.requests) {
      run.features = cell(constraints);
      run.reservation = cell(reservation);
      if (!cell(licenses).empty()) run.licenses = cell(licenses);
      read_submit_line(cell(submit_line), run);
    }
    add_run(run, wanted_, chunk_.jobs);
    job_ = job;
    has_user_ = !cell(user).empty();
    awaits_steps_ = is_known(run.start) && !(used > 0);
  }

  [[nodiscard]] Seconds duration(std::string_view what, SacctField field) const {
    const std::string_view text = cell(field);
    if (text.empty()) return Run::none;
    const Seconds length = clock_seconds(text);
    if (is_known(length) || text == "INVALID") return length;
    throw InputError("{} is {}, which is not a duration", what, quote(text));
  }

  [[nodiscard]] Seconds cpu_time() const {
    if (layout_.has(total_cpu)) return duration("TotalCPU", total_cpu);
    return duration("UserCPU", user_cpu) + known_or(duration("SystemCPU", system_cpu), 0);
  }

  void read_times(Run& run) {
    SlurmTimes times{stamps_.needed("Submit", cell(submit)), stamps_.loose(cell(eligible)),
                     stamps_.needed("Start", cell(start)),   stamps_.needed("End", cell(end)),
                     duration("Elapsed", elapsed),           clock_seconds(cell(suspended))};
    if (!layout_.has(start) && run.state != JobState::pending) {
      const double guess = known_or(times.end.earlier - times.elapsed - known_or(times.suspended, 0),
                                    known_or(times.eligible.earlier, known_or(times.submit.earlier, 0)));
      times.start = {guess, guess};
    }
    if (!set_times(times, run)) ++dump_.hour_off;
    run.submit = known_or(run.submit, known_or(run.start, known_or(run.end, known_or(run.eligible, 0))));

    const bool held_nothing = cell(nodes) == "0" || cell(cores) == "0" || (layout_.has(tres) && cell(tres).empty());
    const bool was_never_placed =
        layout_.has(hosts) ? run.hosts == "None assigned" : run.start == run.end && held_nothing;
    const bool is_waiting = run.state == JobState::pending && !(times.elapsed > 0);
    if (was_never_placed || is_waiting) run.start = Run::none;
    if (!is_known(run.start)) {
      if (times.elapsed > 0 && !was_never_placed) throw InputError("the job has an Elapsed and no Start");
      if (!is_known(times.end.earlier) && run.state == JobState::unstated) run.state = JobState::pending;
    } else if (layout_.has(end) && !is_known(times.end.earlier)) {
      if (run.state == JobState::unstated) run.state = JobState::running;
      run.end = known_or(run.end, run.start);  // Without Elapsed, the reader extends it to the dump's last stamp.
    }
  }

  void read_size(Run& run) const {
    const std::string_view held = cell(tres);
    const bool wants_memory = wanted_.requests || wanted_.allocated_memory;
    if (wants_memory || wanted_.billing || !layout_.has(cores) || contains(held, "gpu")) {
      TresReader(run).add_list(held.empty() ? cell(asked_tres) : held);
    }
    if (!cell(cores).empty()) {
      const double count = core_count(cell(cores));
      if (count > 0 || is_known(run.start)) run.cores = count;
    } else if (held.empty() && run.end > run.start + run.suspended && layout_.has(core_time)) {
      run.cores = std::round(duration("CPUTime", core_time) / (run.end - run.start - run.suspended));
    }
    if (!is_known(run.cores)) run.cores = loose_number(cell(asked_cores));
    if (!is_known(run.cores) && run.end > run.start) throw InputError("the job ran, and has no count of CPUs");

    if (!is_known(run.nodes)) run.nodes = loose_number(cell(nodes));
    if (!is_known(run.nodes) && layout_.has(asked_nodes)) run.nodes = loose_number(cell(asked_nodes));
    const double node_count = std::fmax(run.nodes, 1);
    if (!is_known(run.gpus) && !cell(gres).empty()) run.gpus = gres_gpus(cell(gres), run);
    if (!is_known(run.gpus) && !cell(asked_gres).empty()) run.gpus = gres_gpus(cell(asked_gres), run) * node_count;
    if (wants_memory) read_asked_memory(node_count, run);
  }

  /// sacct shortens large counts, as in `2K`, unless it is run with --noconvert.
  static double core_count(std::string_view text) {
    if (!text.ends_with('K')) return needed_number("AllocCPUS", text);
    return std::round(needed_number("AllocCPUS", text.substr(0, text.size() - 1)) * 1024);
  }

  /// Before Slurm 21.08 it ends in `c` for each CPU or `n` for each node; since then it is the total.
  void read_asked_memory(double node_count, Run& run) const {
    constexpr double per_cpu_bit = 0x1p31;  // Which some versions print as part of the size.
    std::string_view text = cell(asked_memory);
    const char scope = text.ends_with('c') || text.ends_with('n') ? text.back() : '\0';
    if (scope != '\0') text.remove_suffix(1);
    const double size = size_in_mebibytes(text, 1);
    if (scope == 'c' || size >= per_cpu_bit) {
      run.memory_per_core = std::fmod(size, per_cpu_bit);
    } else {
      run.memory = known_or(run.memory, scope == 'n' ? size * node_count : size);
    }
    if (!is_known(run.memory) && !is_known(run.memory_per_core)) {
      Run asked;
      TresReader(asked).add_list(cell(asked_tres));
      run.memory = asked.memory;
    }
  }

  Dump& dump_;
  const SacctLayout& layout_;
  const WantedColumns& wanted_;
  Chunk& chunk_;
  StampReader stamps_;
  SacctCells cells_;
  SacctCells next_;
  std::string_view job_;
  bool has_user_ = false;
  bool has_steps_ = false;
  bool awaits_steps_ = false;
  bool may_go_on_ = false;
};

/// Cuts before the last job's row, so that a job stays with its steps and a row with its further lines.
std::size_t whole_jobs(const Dump& dump, std::string_view text) {
  constexpr std::size_t longest_job = std::size_t{4} << 20;
  const bool may_part_steps = text.size() > longest_job && !dump.layout.has(usage);
  SacctCells cells;
  for (std::size_t last = text.rfind('\n'); last != std::string_view::npos && last > 0;) {
    const std::size_t first = text.rfind('\n', last - 1) + 1;
    std::string_view line = text.substr(first, last + 1 - first);
    cells.take_line(line, dump.layout.separator());
    const auto may_be_step = [&] {
      return text.size() <= longest_job && cells.size() == dump.layout.size() && dump.layout.has(user) &&
             dump.layout.cell(cells, user).empty();
    };
    if ((dump.is_job(cells) && !may_be_step()) || (may_part_steps && dump.layout.is_record(cells))) return first;
    last = first - 1;
  }
  return 0;
}

std::string_view find_header(std::string_view head) {
  return first_record(head, [](std::string_view line) { return SacctLayout::from_header(line).has_value(); });
}

class SacctReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const std::optional<CsvHeader> header =
        is_parsable_sacct(input.head(), find_header(input.head())) ? std::nullopt : find_resaved_sacct(input.head());
    if (!header) return read_parsable(input);
    Input parsable = as_parsable_sacct(input, *header);
    read_parsable(parsable);
  }

  void finish() override {
    remark_on(hour_off_, "run",
              fmt::format("Start and End are an hour off Elapsed, which was trusted; if the log's times are not in {}, "
                          "pass --tz",
                          options_.zone.name()));
    remark_on(continued_lines_, "line", "taken as the rest of a name or command that has a newline in it");
  }

 private:
  void read_parsable(Input& input) {
    const std::string_view head = input.head();
    const std::string_view header = find_header(head);
    Dump dump{SacctLayout::from_header(header).value_or(SacctLayout::from_names(options_.columns, head)),
              std::string(header), options_.date_order};
    // Slurm's own stamps have no slashes, and need no search.
    if (dump.date_order == DateOrder::unknown && dump.layout.separator() != "|")
      dump.date_order = date_order_shown_by(head);
    if (!header.empty()) input.skip(header.data() - head.data());
    check_columns(dump, {input.name(), input.line()});
    input.skip(header.size());

    const std::size_t first = log_.jobs.size();
    const std::size_t skipped = log_.skipped.total();
    read_chunks(input,
                {.parse = [&](Chunk& chunk) { SacctRows(dump, options_, chunk).read(); },
                 .whole_records = [&](std::string_view text) { return whole_jobs(dump, text); }},
                options_.skip_bad, log_);
    if (dump.has_steps && log_.jobs.size() == first && log_.skipped.total() == skipped) {
      throw InputError(Place{input.name()}, "every row is a job's step, as its JobID has a point; export the jobs too");
    }
    if (!dump.layout.has(elapsed)) extend_running_jobs(first);
    forget_unmeasured_cpu(first);
    if (!dump.has_stamps()) log_.jobs.origin.reset();
    hour_off_ += dump.hour_off;
    continued_lines_ += dump.continued_lines;
  }

  void check_columns(const Dump& dump, const Place& place) {
    const auto has = [&](auto... fields) { return (dump.layout.has(fields) || ...); };
    const auto require = [&](bool is_met, std::string_view columns) {
      if (!is_met) throw InputError(place, "this sacct dump needs {}; add it to sacct's --format", columns);
    };
    const auto warn = [&](bool is_met, std::string_view remark) {
      if (!is_met) log_.notices.push_back(Place{place.source}.locate(remark));
    };
    if (dump.layout.separator() == "," && has(tres, asked_tres, usage)) {
      throw InputError(place, "commas part both the columns and the lists of TRES; export without --delimiter");
    }
    require(has(id, raw_id, user), "a JobID column");
    require(has(elapsed) || (has(start) && has(end)), "an Elapsed column, or Start and End");
    require(has(cores, tres, core_time, asked_cores, asked_tres), "an AllocCPUS column");
    warn(has(id, raw_id), "there is no JobID column, so a job that is listed twice counts twice");
    warn(has(start, end), "there is no Start or End column, so jobs are taken to start when they were submitted");
    warn(has(cores, tres, core_time), "there is no AllocCPUS column, so jobs count with the CPUs that they asked for");
    if (const std::vector<std::string_view> names = dump.layout.unused_names(); !names.empty()) {
      std::string remark = fmt::format("columns {}: not needed", join(names, ", "));
      if (!gridwright::contains(log_.ignored, remark)) log_.ignored.push_back(std::move(remark));
    }
  }

  void extend_running_jobs(std::size_t first) {
    JobTable& jobs = log_.jobs;
    Time latest = Time::dawn();
    for (std::size_t row = first; row < jobs.size(); ++row) {
      for (const Time time : {jobs.submit[row], jobs.end[row]}) latest = time > latest ? time : latest;
    }
    for (std::size_t row = first; row < jobs.size(); ++row) {
      if (jobs.state[row] != JobState::running || jobs.runtime[row] != 0) continue;
      jobs.end.set(row, latest);
      jobs.runtime.set(row, latest - jobs.start[row]);
    }
  }

  /// A site that gathers no usage reports 0 for every job and step.
  void forget_unmeasured_cpu(std::size_t first) {
    Column<Seconds>& cpu = log_.jobs.cpu_seconds;
    if (cpu.size() <= first) return;
    if (std::ranges::none_of(cpu.values().subspan(first), [](Seconds used) { return used > 0; })) cpu.resize(first);
  }

  std::size_t hour_off_ = 0;
  std::size_t continued_lines_ = 0;
};

bool is_sacct(std::string_view head, const ReadOptions& options) {
  const auto has_bar = [](std::string_view line) { return contains(line, "|"); };
  return !find_header(head).empty() || find_resaved_sacct(head) ||
         (!options.columns.empty() && !first_record(head, has_bar).empty());
}

}  // namespace

LogFormat sacct_format() { return {"sacct", is_sacct, open_reader<SacctReader>}; }

}  // namespace gridwright::logs
