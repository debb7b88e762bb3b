#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/pbs_message.hpp>
#include <gridwright/formats/logs/records.hpp>

// The accounting files of PBS Pro, OpenPBS and Torque: `MM/DD/YYYY HH:MM:SS;type;id;message`.
namespace gridwright::logs {
namespace {

constexpr std::size_t stamp_size = 19;

std::optional<CivilTime> stamp_of(std::string_view line) {
  if (line.size() < stamp_size + 3 || line[2] != '/' || line[5] != '/' || line[stamp_size] != ';') return {};
  const auto part = [&](std::size_t at, std::size_t size) {
    return static_cast<int>(known_or(digits_value(line.substr(at, size)), -1));
  };
  const CivilTime civil{part(6, 4), part(0, 2), part(3, 2), part(11, 2), part(14, 2), 1.0 * part(17, 2)};
  const bool is_date = civil.year >= 1970 && civil.year < 5000 && civil.month >= 1 && civil.month <= 12 &&
                       civil.day >= 1 && civil.day <= 31;
  return is_date && civil.hour >= 0 && civil.minute >= 0 && civil.second >= 0 ? std::optional(civil) : std::nullopt;
}

std::string_view first_pbs_record(std::string_view head) {
  return first_record(head, [](std::string_view line) { return stamp_of(line) && line[stamp_size + 2] == ';'; });
}

/// A moment by the server's stamps, which are local time. Times inside a message are Unix seconds.
struct Moment {
  double stamp = 0;
  Seconds offset = 0;  ///< Of the stamps from Unix time, as the latest S record showed it.

  /// The offset changes with the clocks when the server's zone is not the one given.
  [[nodiscard]] Seconds since(const Moment& earlier) const {
    const Seconds change = offset - earlier.offset;
    return std::max(0.0, stamp - earlier.stamp - (std::abs(change) <= hour ? change : 0));
  }
};

/// An S record that no E or R has followed yet.
struct Started {
  Moment moment;
  std::string message;
};

class PbsReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) { read_lines(chunk, [&](std::string_view line) { read_line(line, chunk); }); };
    read_chunks(input, {.in_order = parse}, options_.skip_bad, log_);
  }

  void finish() override {
    std::size_t overdue = 0;
    for (const auto& [id, started] : started_) {
      Run run = pbs_run(id, PbsMessage(started.message), options_.wanted);
      Seconds length = servers_[std::string(run.cluster)].since(started.moment);
      run.state = JobState::running;
      if (length > run.limit + day) {
        length = run.limit;
        run.state = JobState::unstated;
        ++overdue;
      }
      run.end = run.start + std::min(length, longest_run);
      run.suspended = take_suspension(id, run);
      add_run(run, options_.wanted, log_.jobs);
    }
    remark_on(overdue, "run",
              "no end is logged even long after the time limit, so the limit counts; is a day's file missing?");
    remark_on(hostless_, "run", "the record names no hosts, so no cores count as held");
    remark_on(restarted_, "start", "left out, as the job started again with no record of an end");
  }

 private:
  static constexpr Seconds longest_run = 1e9;

  void read_line(std::string_view line, Chunk& chunk) {
    const std::optional<CivilTime> civil = stamp_of(line);
    if (!civil || std::ranges::count(line.substr(0, 1024), ';') < 3)
      throw InputError("{} is not a PBS record", quote(line));
    std::string_view rest = line.substr(stamp_size + 1);
    const std::string_view type = take_until(rest, ';');
    const std::string_view id = take_until(rest, ';');
    const bool is_of_a_run = type == "S" || type == "E" || type == "R";
    const PbsMessage message(is_of_a_run ? rest : "");
    if (is_of_a_run && is_unfinished(chunk, line) && !message.is_whole()) throw InputError("the record is cut short");

    const Moment& now =
        advance(type == "L" ? last_server_ : std::string(after(id, ".")), *civil, type == "S" ? message.start : "");
    if (type == "z" || type == "r") return suspend_or_resume(id, type == "z", now);
    // An array's parent has records of its own, which span those of its elements.
    if (!is_of_a_run || contains(id, "[]")) return;
    if (type == "S") return start(id, message, rest, now);
    end(id, message, type == "R", now, chunk);
  }

  const Moment& advance(const std::string& server, const CivilTime& civil, std::string_view start) {
    constexpr Seconds zone_step = 15 * minute;
    last_server_ = server;
    Moment& now = servers_[server];
    const Zone::Instants instants = options_.zone.instants(civil);
    now.stamp = instants.earlier < now.stamp - minute ? instants.later : instants.earlier;
    if (const double time = digits_value(start); is_known(time))
      now.offset = std::round((now.stamp - time) / zone_step) * zone_step;
    return now;
  }

  void start(std::string_view id, const PbsMessage& message, std::string_view text, const Moment& now) {
    Run run = pbs_run(id, message, options_.wanted);
    if (!is_known(run.start)) throw InputError("this S record has no start");
    run.end = run.start + longest_run;
    check_run(run);  // Damage must show now, while its line is known.
    const auto [entry, is_new] = started_.try_emplace(std::string(id));
    if (!is_new && PbsMessage(entry->second.message).start != message.start) ++restarted_;
    entry->second = {now, std::string(text)};
    take_suspension(id, run);
  }

  void suspend_or_resume(std::string_view id, bool suspends, const Moment& now) {
    Suspension& suspension = suspensions_[std::string(id)];
    suspends ? suspension.begin(now.stamp - now.offset) : suspension.end(now.stamp - now.offset);
  }

  Seconds take_suspension(std::string_view id, const Run& run) {
    const auto found = suspensions_.find(id);
    return found == suspensions_.end() ? 0 : suspensions_.extract(found).mapped().until(run.end);
  }

  void end(std::string_view id, const PbsMessage& message, bool is_rerun, const Moment& now, Chunk& chunk) {
    const auto started = started_.find(id);
    // Torque's R says nothing, so the run is rebuilt from its S. One that follows an E is no run at all.
    const bool is_bare = is_rerun && message.start.empty();
    if (is_bare && started == started_.end()) return;
    Run run = pbs_run(id, is_bare ? PbsMessage(started->second.message) : message, options_.wanted);
    if (is_rerun && !is_known(run.end) && started != started_.end())
      run.end = run.start + now.since(started->second.moment);
    if (is_rerun) run.state = JobState::requeued;
    run.suspended = take_suspension(id, run);
    add_run(run, options_.wanted, chunk.jobs);
    hostless_ += run.lacks_allocation && run.end > run.start ? 1 : 0;
    if (started != started_.end()) started_.erase(started);
  }

  std::map<std::string, Started, std::less<>> started_;
  std::map<std::string, Suspension, std::less<>> suspensions_;
  std::map<std::string, Moment> servers_;
  std::string last_server_;
  std::size_t hostless_ = 0;
  std::size_t restarted_ = 0;
};

}  // namespace

LogFormat pbs_format() {
  return {
      "pbs", [](std::string_view head, const ReadOptions&) { return !first_pbs_record(head).empty(); },
      open_reader<PbsReader>,
      [](std::string_view head) { return Zone().unix_time(stamp_of(first_pbs_record(head)).value_or(CivilTime())); }};
}

}  // namespace gridwright::logs
