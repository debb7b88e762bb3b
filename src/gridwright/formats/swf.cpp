#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/chunks.hpp>
#include <gridwright/formats/swf.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

namespace field {
constexpr int id = 0, submit = 1, wait = 2, runtime = 3, allocated = 4, cpu_time = 5, cores = 7, limit = 8;
constexpr int status = 10, user = 11, group = 12, queue = 14, partition = 15, count = 18;
}  // namespace field

constexpr std::array<std::string_view, field::count> field_names{"job number",
                                                                 "submit time",
                                                                 "wait time",
                                                                 "run time",
                                                                 "allocated processors",
                                                                 "average CPU time",
                                                                 "used memory",
                                                                 "requested processors",
                                                                 "requested time",
                                                                 "requested memory",
                                                                 "status",
                                                                 "user",
                                                                 "group",
                                                                 "executable",
                                                                 "queue",
                                                                 "partition",
                                                                 "preceding job",
                                                                 "think time"};

constexpr bool is_comment(char first) { return first == ';' || first == '#'; }
constexpr bool is_gap(char c) { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r'); }
constexpr bool ends_field(char c) { return is_gap(c) || c == '\n'; }

/// The key and the first word of the value in a comment such as `; MaxProcs: 128`.
std::pair<std::string_view, std::string_view> header_entry(std::string_view comment) {
  take_while(comment, is_comment);
  const std::string_view key = trim(take_until(comment, ':'));
  comment = trim(comment);
  return {key, take_while(comment, std::not_fn(is_blank))};
}

/// Users, groups and queues are small numbers, which an array interns faster than a hash table.
class NumberedNames {
 public:
  explicit NumberedNames(NameColumn& column) : column_(column) {}

  void set(Row row, double number, const char* text) {
    if (number < 0) return;
    const bool is_small = number < static_cast<double>(ids_.size()) && number == static_cast<int>(number);
    if (!is_small) return column_.set(row, word_at(text));
    NameId& id = ids_[static_cast<int>(number)];
    if (id == 0) id = column_.intern(word_at(text));
    column_.set_id(row, id);
  }

  static std::string_view word_at(const char* text) {
    const char* end = text;
    while (!ends_field(*end)) ++end;
    return {text, end};
  }

 private:
  NameColumn& column_;
  std::array<NameId, 2048> ids_{};
};

class SwfParser {
 public:
  SwfParser(Chunk& chunk, std::optional<double> origin) : chunk_(chunk), jobs_(chunk.jobs), origin_(origin) {}

  void parse() {
    const char* const end = chunk_.text.data() + chunk_.text.size();
    for (const char* next = chunk_.text.data(); next < end; ++next) {
      while (is_gap(*next)) ++next;
      if (is_comment(*next)) {
        check_comment(rest_of_line(next));
      } else if (*next != '\n') {
        next = parse_record(next);
      }
      if (*next != '\n') next = static_cast<const char*>(std::memchr(next, '\n', end - next));
    }
  }

 private:
  [[nodiscard]] std::string_view rest_of_line(const char* next) const {
    std::string_view rest = chunk_.text.substr(next - chunk_.text.data());
    return take_until(rest, '\n');
  }

  /// Logs that were joined have a header each, and the times of each count from its own.
  void check_comment(std::string_view comment) {
    const auto [key, word] = header_entry(comment);
    const double origin = equal_ignoring_case(key, "UnixStartTime") ? parse_number(word).value_or(-1) : -1;
    if (origin == -1 || origin == origin_ || !is_valid_cell(CellType::instant, origin)) return;
    chunk_.damaged(comment.data(), "a log with another UnixStartTime begins here, so it needs a file of its own");
  }

  /// Extra columns are common, but a whole record of them has lost its newline.
  [[gnu::noinline]] bool holds_another_record(const char* next) const {
    constexpr std::size_t least_fields = field::count - 1;
    const std::string_view rest = rest_of_line(next);
    if (rest.size() < 2 * least_fields - 1 || is_comment(*next)) return false;
    const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
    return std::cmp_greater_equal(std::ranges::count_if(split(rest, " \t"), is_number), least_fields);
  }

  /// Returns a position in the record's line.
  const char* parse_record(const char* next) {
    // Unrolled, so that each field has branches of its own for the processor to predict.
#pragma GCC unroll 18
    for (int i = 0; i < field::count; ++i) {
      starts_[i] = next;
      if (i == field::count - 1 ? read_missing(next, '\n') : read_missing(next, ' ')) {
        values_[i] = -1;
      } else if (!read_number(next, values_[i])) {
        next = read_odd_field(i, next);
        if (next == nullptr) return starts_[0];
      }
      while (is_gap(*next)) ++next;
    }
    if (*next != '\n' && holds_another_record(next)) {
      fail("this line holds two records");
    } else {
      add_job();
    }
    return next;
  }

  static std::uint64_t eight_bytes(const char* text) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text, sizeof(bytes));
    return bytes;
  }

  /// Most fields are -1.
  static bool read_missing(const char*& next, std::uint64_t then) {
    if ((eight_bytes(next) & 0xffffff) != ('-' | '1' << 8 | then << 16)) return false;
    next += then == ' ' ? 3 : 2;
    return true;
  }

  /// Most others have up to eight digits and a blank, and are converted all at once.
  static bool read_number(const char*& next, double& value) {
    std::uint64_t digits = eight_bytes(next) ^ 0x3030303030303030;
    const int length = std::countr_zero((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) / 8;
    if (length == 0 || next[length] != ' ') return false;
    digits <<= 64 - 8 * length;
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    value = static_cast<std::uint32_t>(digits * 10000 + (digits >> 32));
    next += length + 1;
    return true;
  }

  /// Returns the end of the field, or null if it is damaged.
  [[gnu::noinline]] const char* read_odd_field(int i, const char* next) {
    const std::string_view word = NumberedNames::word_at(next);
    if (word.empty()) return fail(fmt::format("an SWF record has 18 fields, and this line has {}", i));
    next += word.size();
    const auto whole = parse_integer(word);
    const auto number = whole ? static_cast<double>(*whole) : parse_number(word);
    // Converters leave names where the standard has numbers.
    const bool may_be_name = i == field::id || (i >= field::user && i <= field::partition);
    values_[i] = number.value_or(forever);
    if (may_be_name) return next;
    const bool is_count = i == field::allocated || i == field::cores;
    const bool is_size = i <= field::cpu_time || i == field::limit;
    if (!number) return fail(fmt::format("field {} ({}) is {}, not a number", i + 1, field_names[i], quote(word)));
    if ((is_count && *number > 0 && !is_valid_cell(CellType::count, *number)) ||
        (is_size && !is_valid_cell(CellType::instant, *number))) {
      return fail(fmt::format("field {} ({}) is {}, which is {}", i + 1, field_names[i], quote(word),
                              is_count ? "not a whole number up to 2,147,483,647" : "beyond the limit of 1e12"));
    }
    return next;
  }

  const char* fail(std::string cause) {
    chunk_.damaged(starts_[0], std::move(cause));
    return nullptr;
  }

  void add_job() {
    const double status = values_[field::status];
    const double cores = values_[field::cores] > 0 ? values_[field::cores] : values_[field::allocated];
    const Seconds runtime = values_[field::runtime];
    // A checkpointed job has a line for each part, besides the one for the whole.
    if (status >= 2 && status <= 4) return chunk_.skipped.add("partial_execution");
    if (values_[field::submit] < 0) return chunk_.skipped.add("no_submit_time");
    if (cores <= 0) return chunk_.skipped.add(runtime > 0 ? "no_size" : "never_ran");

    const auto row = static_cast<Row>(jobs_.size());
    const Time submit(values_[field::submit]);
    jobs_.id.set(row, NumberedNames::word_at(starts_[field::id]));
    jobs_.cores.set(row, static_cast<std::int32_t>(cores));
    if (values_[field::limit] > 0) jobs_.limit.set(row, values_[field::limit]);
    if (runtime > 0) add_run(row, submit, cores);
    if (status == 0 || status == 1) jobs_.state.set(row, status == 1 ? JobState::completed : JobState::failed);
    if (status == 5) jobs_.state.set(row, JobState::cancelled);
    users_.set(row, values_[field::user], starts_[field::user]);
    groups_.set(row, values_[field::group], starts_[field::group]);
    queues_.set(row, values_[field::queue], starts_[field::queue]);
    jobs_.submit.set(row, submit);
  }

  void add_run(Row row, Time submit, double cores) {
    const double held = values_[field::allocated] > 0 ? values_[field::allocated] : cores;
    jobs_.runtime.set(row, values_[field::runtime]);
    if (held != cores) jobs_.allocated_cores.set(row, static_cast<std::int32_t>(held));
    if (values_[field::cpu_time] >= 0) jobs_.cpu_seconds.set(row, values_[field::cpu_time] * held);
    if (values_[field::wait] < 0) return;
    jobs_.start.set(row, submit + values_[field::wait]);
    jobs_.end.set(row, submit + values_[field::wait] + values_[field::runtime]);
  }

  Chunk& chunk_;
  JobTable& jobs_;
  std::optional<double> origin_;
  NumberedNames users_{jobs_.user};
  NumberedNames groups_{jobs_.group};
  NumberedNames queues_{jobs_.queue};
  std::array<double, field::count> values_{};
  std::array<const char*, field::count> starts_{};
};

void read_header(Input& input, const ReadOptions& options, Log& log) {
  std::string_view rest = input.head();
  for (std::size_t line = 1; !rest.empty(); ++line) {
    const std::string_view text = trim(take_until(rest, '\n'));
    if (text.empty()) continue;
    if (!is_comment(text.front())) return;
    const auto [key, word] = header_entry(text);
    if (equal_ignoring_case(key, "TimeZoneString")) log.zone = word;
    if (!is_one_of(key, "MaxProcs UnixStartTime") || word.empty() || word == "-1") continue;
    const bool is_size = equal_ignoring_case(key, "MaxProcs");
    const auto number = parse_number(word);
    if (!number || !is_valid_cell(is_size ? CellType::count : CellType::instant, *number)) {
      const Place place{input.name(), line};
      if (!options.skip_bad) throw InputError(place, "{} is {}, not a whole number in range", key, quote(word));
      log.notices.push_back(place.locate(fmt::format("left out: {} is {}", key, quote(word))));
    } else if (!is_size) {
      log.jobs.origin = number;
    } else if (*number > 0) {
      log.cores = static_cast<std::int32_t>(*number);
    }
  }
}

}  // namespace

bool is_swf(std::string_view head, const ReadOptions& /*options*/) {
  constexpr int lines_tried = 10;
  for (int tried = 0; tried < lines_tried && !head.empty();) {
    const std::string_view line = trim(take_until(head, '\n'));
    if (line.empty()) continue;
    if (is_comment(line.front())) {
      std::string_view comment = line.substr(1);
      if (is_one_of(trim(take_until(comment, ':')), "MaxProcs MaxNodes MaxJobs UnixStartTime")) return true;
      continue;
    }
    const std::vector<std::string_view> words = split(line, " \t");
    const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
    if (words.size() > field::limit && std::all_of(&words[field::submit], &words[field::limit], is_number)) {
      // A table with a header is not SWF, however many numbers follow.
      return tried == 0 || words.size() >= field::count;
    }
    if (!is_digit(line.front())) return false;
    ++tried;
  }
  return false;
}

Log read_swf(Input& input, const ReadOptions& options) {
  Log log;
  read_header(input, options, log);
  const auto parse = [origin = log.jobs.origin](Chunk& chunk) { SwfParser(chunk, origin).parse(); };
  read_chunks(input, {.parse = parse}, options.skip_bad, log);
  log.ignored = {"fields 7 and 10 (memory): the format gives no nodes to hold it",
                 "fields 14 and 16 (executable, partition): the machine is one pool of cores",
                 "fields 17 and 18 (preceding job, think time): jobs arrive at their logged submit times"};
  return log;
}

}  // namespace gridwright
