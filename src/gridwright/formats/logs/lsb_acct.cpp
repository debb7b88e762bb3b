#include <atomic>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/lsf_record.hpp>
#include <gridwright/formats/logs/records.hpp>

namespace gridwright::logs {
namespace {

namespace field {
constexpr std::size_t type = 1, version = 2, end = 3, id = 4, options = 6, asked_cores = 7, submit = 8, not_before = 9,
                      start = 11, user = 12, queue = 13, requirement = 14, dependency = 15, asked_hosts = 23;
}

/// Positions after the list of execution hosts.
namespace offset {
constexpr std::size_t status = 0, name = 2, usage = 4, project = 24, index = 28, reservation = 34, termination = 38,
                      pairs = 53;
}

/// A JOB_FINISH record. Its later fields move with the lists before them, and each version of LSF has added some.
class Finish {
 public:
  explicit Finish(const LsfRecord& record) : record_(record) {
    // volclava may add a post-execution command.
    const std::size_t asked = field::asked_hosts + (record.is_quoted(field::asked_hosts) ? 1 : 0);
    // Some fix packs of 10.1 write no blank between an empty list's 0 and the next count.
    const bool is_glued = record[asked].size() > 1 && record[asked].front() == '0';
    const std::size_t count_at = is_glued ? asked : asked + 1 + record.count("hosts asked for", asked);
    host_count_ = record.count("execution hosts", count_at);
    hosts_ = count_at + 1;
    tail_ = hosts_ + host_count_;
    // OpenLava and volclava have no time event before the index, and nothing of use after it.
    is_lsf_ = record.is_quoted(tail_ + offset::index);
    index_ = tail_ + offset::index + (is_lsf_ ? 1 : 0);
    record.require(index_ + 2);
    if (is_lsf_ && record.size() > tail_ + offset::pairs) {
      constexpr std::size_t figures_per_host = 6;
      limit_ = after_list(after_list(tail_ + offset::pairs, 2), figures_per_host);
    }
  }

  /// Whether the record has every field that its version writes, but for those that fix packs append.
  [[nodiscard]] bool is_whole() const {
    const double version = loose_number(record_[field::version]);
    if (!is_lsf_) return record_.size() >= index_ + 4;
    if (version >= 10) return record_.size() >= after_list(index_ranges(), 3) + 1;
    if (version >= 9) return limit_ > 0 && record_.size() >= limit_ + run_folder;
    return record_.size() >= tail_ + (version >= 7.06 ? offset::pairs : version >= 7 ? 46 : version >= 6 ? 41 : 34);
  }

  void add(const WantedColumns& wanted, JobTable& jobs) const {
    const std::string id = name();
    std::string hosts;
    Run run{.id = id,
            .name = record_[tail_ + offset::name],
            .user = record_[field::user],
            .account = record_[tail_ + offset::project],
            .queue = record_[field::queue]};
    run.submit = needed_time("the submission time", record_[field::submit]);
    run.start = needed_time("the start time", record_[field::start]);
    run.end = needed_time("the event time", record_[field::end]);
    run.eligible = loose_number(record_[field::not_before]);
    run.state = lsf_state(needed_number("the status", record_[tail_ + offset::status]),
                          is_lsf_ ? loose_number(record_[tail_ + offset::termination]) : 0, is_known(run.start));
    run.cpu_seconds = lsf_cpu_time(record_, tail_ + offset::usage);
    read_lsf_hosts(record_, hosts_, host_count_, run, wanted.hosts ? &hosts : nullptr);
    run.hosts = hosts;
    if (host_count_ == 0) {
      run.cores = needed_number("the count of processors", record_[field::asked_cores]);
      run.lacks_allocation = true;
    }
    if (limit_ > 0) {
      run.limit = digits_value(record_[limit_]);
      if (const Seconds ran = digits_value(record_[limit_ + run_time]); ran > 0)
        run.suspended = run.end - run.start - ran;
    }
    const std::string_view effective = limit_ > 0 ? record_[limit_ + effective_requirement] : "";
    const std::string_view requirement = contains(effective, "rusage[") ? effective : record_[field::requirement];
    if (wanted.requests || wanted.allocated_memory || contains(requirement, "ngpus"))
      read_lsf_reservation(requirement, run);
    if (wanted.requests) {
      run.is_exclusive = is_lsf_exclusive(record_[field::options]);
      run.after = lsf_dependencies(record_[field::dependency]);
      if (is_lsf_) run.reservation = record_[tail_ + offset::reservation];
    }
    add_run(run, wanted, jobs);
  }

 private:
  /// Positions after the run limit, from 9.1 on.
  static constexpr std::size_t effective_requirement = 3, run_time = 13, run_folder = 14;

  /// The position after a count and its items; past the end if there is no count.
  [[nodiscard]] std::size_t after_list(std::size_t at, std::size_t item_size) const {
    const double count = digits_value(record_[at]);
    return is_known(count) ? at + 1 + static_cast<std::size_t>(count) * item_size : record_.size() + 1;
  }

  [[nodiscard]] std::size_t index_ranges() const {
    constexpr std::size_t affinity_and_energy = 6;
    if (limit_ == 0) return record_.size() + 1;
    const std::size_t allocated_slots = after_list(limit_ + run_folder + 1, 2) + affinity_and_energy;
    return after_list(allocated_slots, 1) + 1;
  }

  /// Pending elements of an array that were killed together share a record, whose index is -1.
  [[nodiscard]] std::string name() const {
    const double index = needed_number("the array index", record_[index_]);
    const std::size_t ranges = index < 0 ? index_ranges() : 0;
    if (ranges == 0 || !(digits_value(record_[ranges]) > 0)) return lsf_id(record_[field::id], index);
    return fmt::format("{}[{}-{}]", lsf_id(record_[field::id], 0), record_[ranges + 1], record_[ranges + 2]);
  }

  const LsfRecord& record_;
  std::size_t hosts_ = 0;
  std::size_t host_count_ = 0;
  std::size_t tail_ = 0;
  std::size_t index_ = 0;
  std::size_t limit_ = 0;
  bool is_lsf_ = false;
};

class AcctReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) {
      read_lsf_records(chunk, [&](const LsfRecord& record) {
        if (record[field::type] == "JOB_RESIZE") ++resizes_;
        if (record[field::type] != "JOB_FINISH") return;
        const Finish finish(record);
        if (is_unfinished(chunk, record.text()) && !finish.is_whole()) throw InputError("the record is cut short");
        finish.add(options_.wanted, chunk.jobs);
      });
    };
    read_chunks(input, {parse, whole_lsf_records}, options_.skip_bad, log_);
  }

  void finish() override {
    remark_on(resizes_, "JOB_RESIZE record", "a resized job counts with the slots that it ended with");
  }

 private:
  std::atomic<std::size_t> resizes_ = 0;
};

}  // namespace

LogFormat lsb_acct_format() {
  return {"lsb.acct",
          [](std::string_view head, const ReadOptions&) { return !first_record(head, is_lsf_record).empty(); },
          open_reader<AcctReader>};
}

}  // namespace gridwright::logs
