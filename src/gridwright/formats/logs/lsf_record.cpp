#include <algorithm>
#include <bit>
#include <cmath>

#include <gridwright/formats/logs/lsf_record.hpp>
#include <gridwright/formats/logs/records.hpp>

namespace gridwright::logs {
namespace {

/// Each bit becomes the parity of the bits up to it.
constexpr std::uint64_t running_parity(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Inside a string a quote is doubled, so this cannot be part of one.
bool begins_record(std::string_view text) {
  return text.size() > 1 && text[0] == '"' && text[1] >= 'A' && text[1] <= 'Z';
}

/// The value of `key=` in a resource requirement.
std::string_view reserved(std::string_view usage, std::string_view key) {
  while (!usage.empty()) {
    std::string_view item = take_while(usage, [](char c) { return c != ':' && c != ','; });
    if (trim(take_piece(item, '=')) == key) return trim(item);
    if (!usage.empty()) usage.remove_prefix(1);
  }
  return {};
}

}  // namespace

void LsfRecord::take(std::string_view& rest) {
  std::size_t count = 0;
  std::size_t length = 0;
  std::uint64_t in_string = 0;  // All ones or all zeros.
  std::uint64_t after_blank = 1;
  for (std::uint64_t ends = 0; ends == 0; length += std::countr_zero(ends)) {
    if (starts_.size() < count + block_size + 2) starts_.resize(2 * count + block_size + 2);
    const char* block = rest.data() + length;
    const std::uint64_t quoted = running_parity(byte_mask(block, '"')) ^ in_string;
    const std::uint64_t blanks = byte_mask(block, ' ') & ~quoted;
    for (ends = byte_mask(block, '\n'); ends != 0; ends &= ends - 1) {
      const int at = std::countr_zero(ends);
      const std::string_view next = rest.substr(length + at + 1);
      has_open_quote_ = (quoted >> at & 1) != 0;
      if (!has_open_quote_ || next.empty() || begins_record(next)) break;
    }
    std::uint32_t* starts = starts_.data();
    for (std::uint64_t firsts = (blanks << 1 | after_blank) & ~blanks & below_lowest(ends); firsts != 0;
         firsts &= firsts - 1) {
      starts[++count] = static_cast<std::uint32_t>(length + std::countr_zero(firsts));
    }
    in_string = 0 - (quoted >> 63);
    after_blank = blanks >> 63;
  }
  text_ = rest.substr(0, length);
  rest.remove_prefix(length + 1);
  starts_[count + 1] = static_cast<std::uint32_t>(length);
  count_ = count > 0 && text_.substr(starts_[count]) == "\r" ? count - 1 : count;
}

std::string_view LsfRecord::operator[](std::size_t at) const {
  if (at > count_) return {};
  const char* first = text_.data() + starts_[at];
  const char* last = text_.data() + starts_[at + 1];
  while (last - first > 1 && is_blank(last[-1])) --last;
  const bool has_quotes = *first == '"' && last - first > 1;
  return has_quotes ? std::string_view(first + 1, last - 1) : std::string_view(first, last);
}

void LsfRecord::require(std::size_t at) const {
  if (at > count_) throw InputError("this {} record is cut short after {} fields", (*this)[1], count_);
}

std::size_t LsfRecord::count(std::string_view what, std::size_t at) const {
  require(at);
  const double value = is_quoted(at) ? Run::none : digits_value((*this)[at]);
  if (!is_known(value)) throw InputError("the count of {} is {}, which is not a number", what, quote((*this)[at]));
  require(at + static_cast<std::size_t>(value));
  return static_cast<std::size_t>(value);
}

bool is_lsf_record(std::string_view line) {
  if (!begins_record(line)) return false;
  line.remove_prefix(1);
  take_while(line, [](char c) { return (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c); });
  return line.size() > 3 && line.starts_with("\" \"") && is_digit(line[3]);
}

void read_lsf_records(Chunk& chunk, const std::function<void(const LsfRecord&)>& read) {
  LsfRecord record;
  for (std::string_view rest = chunk.text; !rest.empty();) {
    if (rest.front() == '#') {
      take_until(rest, '\n');
      continue;
    }
    record.take(rest);
    if (trim(record.text()).empty()) continue;
    read_record(chunk, record.text(), [&] {
      if (!is_lsf_record(record.text())) throw InputError("{} is not an LSF record", quote(record.text()));
      if (record.has_open_quote()) throw InputError("a quote is not closed");
      read(record);
    });
  }
}

std::size_t whole_lsf_records(std::string_view text) {
  for (std::size_t at = text.rfind('\n'); at != std::string_view::npos && at > 0; at = text.rfind('\n', at - 1)) {
    if (begins_record(text.substr(at + 1))) return at + 1;
  }
  return 0;
}

void read_lsf_hosts(const LsfRecord& record, std::size_t first, std::size_t count, Run& run, std::string* hosts) {
  run.cores = 0;
  run.nodes = 0;
  std::string_view previous;
  for (std::size_t at = first; at < first + count; ++at) {
    if (!record.is_quoted(at)) throw InputError("the list of hosts is shorter than its count of {}", count);
    std::string_view host = record[at];
    std::string_view rest = host;
    const double slots = digits_value(take_while(rest, is_digit));
    const bool is_short_form = is_known(slots) && rest.starts_with('*');
    if (is_short_form) host = rest.substr(1);
    run.cores += is_short_form ? slots : 1;
    if (host == std::exchange(previous, host)) continue;
    ++run.nodes;
    if (hosts != nullptr) append_item(*hosts, host, ',');
  }
}

void read_lsf_reservation(std::string_view requirement, Run& run) {
  std::string_view usage = after(requirement, "rusage[");
  usage = take_piece(usage, ']');
  if (usage.empty()) return;
  const double nodes = std::fmax(run.nodes, 1);
  const auto total = [&](std::string_view value, auto parse) {
    const double amount = parse(take_piece(value, '/'));
    return value == "job" ? amount : amount * (value == "task" ? run.cores : nodes);
  };
  run.memory = total(reserved(usage, "mem"), [](std::string_view size) { return size_in_mebibytes(size, 1); });
  if (!contains(usage, "ngpus")) return;
  for (const std::string_view key : {"ngpus_physical", "ngpus_excl_p", "ngpus_shared", "ngpus"}) {
    run.gpus = known_or(run.gpus, total(reserved(usage, key), loose_number));
  }
}

std::string lsf_dependencies(std::string_view condition) {
  std::string ids;
  if (contains(condition, "||") || contains(condition, "!")) return ids;
  for (std::string_view term : split(condition, "&")) {
    if (!is_known(digits_value(term)) && !is_one_of(trim(take_piece(term, '(')), "done ended exit post_done")) continue;
    append_item(ids, take_while(term, [](char c) { return is_digit(c) || c == '[' || c == ']'; }), ' ');
  }
  return ids;
}

std::string lsf_id(std::string_view job, double index) {
  if (!is_known(digits_value(job))) throw InputError("the job id is {}, which is not a number", quote(job));
  return index == 0 ? std::string(job) : fmt::format("{}[{}]", job, index);
}

JobState lsf_state(double status, double termination_reason, bool has_started) {
  constexpr double done = 64;
  if (status == done) return JobState::completed;
  if (!has_started) return JobState::cancelled;
  // The TERM_ codes of lsbatch.h.
  const auto is = [&](auto... codes) { return ((termination_reason == codes) || ...); };
  if (is(1, 34)) return JobState::preempted;                             // PREEMPT, RC: a cloud took its host back
  if (is(5, 6)) return JobState::timeout;                                // RUNLIMIT, DEADLINE
  if (is(10, 11)) return JobState::requeued;                             // REQUEUE_OWNER, REQUEUE_ADMIN
  return is(8, 9, 14, 15, 23) ? JobState::cancelled : JobState::failed;  // The forms of bkill
}

Seconds lsf_cpu_time(const LsfRecord& record, std::size_t at) {
  const Seconds user = needed_number("the user CPU time", record[at]);
  const Seconds system = needed_number("the system CPU time", record[at + 1]);
  return user < 0 && system < 0 ? Run::none : std::max(user, 0.0) + std::max(system, 0.0);
}

bool is_lsf_exclusive(std::string_view options) {
  constexpr std::int64_t exclusive_bit = 0x40;
  return (static_cast<std::int64_t>(known_or(digits_value(options), 0)) & exclusive_bit) != 0;
}

}  // namespace gridwright::logs
