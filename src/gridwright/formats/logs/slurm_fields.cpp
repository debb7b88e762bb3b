#include <algorithm>
#include <cmath>

#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/slurm_fields.hpp>

namespace gridwright::logs {
namespace {

constexpr Stamp no_stamp{Run::none, Run::none};

/// -1 unless both characters are digits.
int two_digits(std::string_view text, std::size_t at) {
  return is_digit(text[at]) && is_digit(text[at + 1]) ? (text[at] - '0') * 10 + (text[at + 1] - '0') : -1;
}

bool is_iso_stamp(std::string_view text) {
  return text.size() == 19 && text[4] == '-' && text[7] == '-' && text[13] == ':' && text[16] == ':';
}

/// pandas adds `.0` to whole numbers once their column has a gap.
inline double whole_value(std::string_view text) {
  if (text.size() > 2 && text[text.size() - 2] == '.' && text.back() == '0') text.remove_suffix(2);
  return digits_value(text);
}

/// The earlier reading, unless that would be before `bound`.
double not_before(const Stamp& stamp, double bound) { return stamp.earlier < bound ? stamp.later : stamp.earlier; }

}  // namespace

Stamp StampReader::loose(std::string_view text) {
  if (!is_iso_stamp(text)) return other(text);
  const int century = two_digits(text, 0);
  const int year = two_digits(text, 2);
  const int month = two_digits(text, 5);
  const int day_of_month = two_digits(text, 8);
  const int hours = two_digits(text, 11);
  const int minutes = two_digits(text, 14);
  const int seconds = two_digits(text, 17);
  if ((century | year | month | day_of_month | hours | minutes | seconds) < 0) return no_stamp;
  if (hours > 23 || minutes > 59 || seconds > 60) return no_stamp;

  CivilTime civil{century * 100 + year, month, day_of_month};
  const int date = (civil.year * 100 + month) * 100 + day_of_month;
  Day& known = days_[static_cast<std::size_t>(month * 31 + day_of_month) % days_.size()];
  if (known.date != date || date == 0) {
    if (!parse_date(text.substr(0, 10), zone_)) return no_stamp;
    const double midnight = zone_.unix_time(civil);
    const bool is_plain = zone_.instants({civil.year, month, day_of_month, 23, 59, 59}).later - midnight == day - 1;
    known = {date, is_plain && zone_.civil(midnight).hour == 0 ? midnight : Run::none};
  }
  if (!is_known(known.midnight))
    return zone_.instants({civil.year, month, day_of_month, hours, minutes, 1.0 * seconds});
  const double time = known.midnight + (hours * 3600 + minutes * 60 + seconds);
  return {time, time};
}

Stamp StampReader::other(std::string_view text) const {
  double time = digits_value(text);
  if (!is_known(time) && text.size() > std::string_view("Unknown").size()) {
    time = whole_value(text);
    if (!is_known(time)) time = parse_date(text, zone_, order_).value_or(Run::none);
  }
  return time > 0 ? Stamp{time, time} : no_stamp;
}

Stamp StampReader::needed(std::string_view what, std::string_view text) {
  const Stamp stamp = loose(text);
  if (is_known(stamp.earlier) || text.empty() || is_one_of(text, "none unknown n/a 0")) return stamp;
  throw InputError("{} is {}, which is neither a time like 2025-03-01T14:00:00 nor Unix seconds", what, quote(text));
}

bool set_times(const SlurmTimes& times, Run& run) {
  run.submit = times.submit.earlier;
  run.eligible = not_before(times.eligible, run.submit);
  run.start = not_before(times.start, std::fmax(run.submit, run.eligible));
  run.end = not_before(times.end, run.start);
  run.suspended = known_or(times.suspended, 0);
  const Seconds length = times.elapsed + run.suspended;
  if (!is_known(length) || !is_known(run.start) || run.end - run.start == length) return true;

  for (const double start : {run.start, times.start.later}) {
    if (start + length != times.end.earlier && start + length != times.end.later) continue;
    run.start = start;
    run.end = start + length;
    return true;
  }
  const bool is_an_hour_off = std::abs(run.end - run.start - length) == hour;
  const bool may_be_suspension = !is_an_hour_off || !is_known(times.suspended);
  if (run.end - run.start >= times.elapsed && may_be_suspension) {
    run.suspended = run.end - run.start - times.elapsed;
    return true;
  }
  run.end = run.start + length;
  return !is_an_hour_off;
}

JobState slurm_state(std::string_view text) {
  if (text == "COMPLETED") return JobState::completed;
  if (text.starts_with("CANCELLED") || text == "REVOKED") return JobState::cancelled;
  if (text == "FAILED") return JobState::failed;
  if (text == "TIMEOUT") return JobState::timeout;
  if (text.starts_with("REQUEUE") || text == "SPECIAL_EXIT") return JobState::requeued;
  if (text == "COMPLETING" || text == "CONFIGURING") return JobState::running;
  return parse_job_state(text).value_or(JobState::unstated);
}

Seconds slurm_limit(std::string_view text) {
  if (text.empty() || !is_digit(text.front()))
    return is_one_of(text, "unlimited partition_limit") ? forever : Run::none;
  const double minutes = whole_value(text);
  return is_known(minutes) ? minutes * minute : clock_seconds(text);
}

void TresReader::add(std::string_view name, double count) {
  if (!(count >= 0)) return;
  if (name == "cpu") {
    run_.cores = count;
  } else if (name == "mem") {
    run_.memory = count;
  } else if (name == "node") {
    run_.nodes = count;
  } else if (name == "billing") {
    run_.billing = count;
  } else if (name == "gres/gpu") {
    run_.gpus = count;
    has_gpu_total_ = true;
  } else if (name.starts_with("gres/gpu:")) {
    // The same GPUs again by type, unless the site tracks types only.
    if (!has_gpu_total_) run_.gpus = known_or(run_.gpus, 0) + count;
    run_.gpu_type = after(name, ":");
  } else if (name.starts_with("license/")) {
    append_item(run_.licenses, fmt::format("{}:{}", after(name, "/"), count), ',');
  }
}

void TresReader::add_list(std::string_view list) {
  while (!list.empty()) {
    const std::string_view name = take_piece(list, '=');
    const std::string_view count = take_piece(list, ',');
    add(name, name == "mem" ? size_in_mebibytes(count, 1) : loose_number(count));
  }
}

double gres_gpus(std::string_view list, Run& run) {
  double gpus = 0;
  while (!list.empty()) {
    std::string_view item = take_piece(list, ',');
    if (take_piece(item, ':') != "gpu") continue;
    if (!is_known(digits_value(item))) run.gpu_type = take_piece(item, ':');
    gpus += known_or(digits_value(item), 1);
  }
  return gpus;
}

void read_submit_line(std::string_view command, Run& run) {
  if (!take_word(command).ends_with("sbatch")) return;
  while (!command.empty()) {
    std::string_view word = take_word(command);
    if (word.starts_with("--wrap")) return;
    run.is_exclusive |= word == "--exclusive";
    if (word == "-d" || word == "--dependency") {
      word = take_word(command);
    } else if (take_piece(word, '=') != "--dependency") {
      continue;
    }
    // `after:` waits only for a start, and `?` for any one of several.
    if (contains(word, "?")) continue;
    for (std::string_view condition : split(word, ",")) {
      if (!is_one_of(take_piece(condition, ':'), "afterok afterany afternotok")) continue;
      for (const std::string_view id : split(condition, ":")) append_item(run.after, id, ' ');
    }
  }
}

}  // namespace gridwright::logs
