#include <gridwright/core/error.hpp>
#include <gridwright/core/parallel.hpp>
#include <gridwright/formats/chunks.hpp>

namespace gridwright {
namespace {

constexpr std::size_t chunk_size = std::size_t{256} << 10;
constexpr std::size_t least_for_threads = std::size_t{2} << 20;
constexpr std::size_t padding = 64;
constexpr std::size_t most_damage_shown = 5;
constexpr std::size_t uses_of_a_table = 16;

struct Slot {
  std::string buffer;
  Chunk chunk;
  std::size_t lines = 0;
  std::size_t expected_size = 0;
  std::size_t uses = 0;
  bool is_too_long = false;
  bool is_padded = false;  ///< With a newline that the file does not have.
};

class ChunkPipeline {
 public:
  ChunkPipeline(Input& input, const ChunkReader& reader, bool skip_bad, Log& log)
      : input_(input),
        reader_(reader),
        skip_bad_(skip_bad),
        log_(log),
        line_(input.line()),
        earlier_jobs_(log.jobs.size()) {}

  void run() {
    // Starting threads costs more than reading a small file.
    const bool is_small =
        input_.head().size() < chunk_size || (input_.expected_size() > 0 && input_.expected_size() < least_for_threads);
    if (is_small) {
      for (Slot slot; fetch(slot); deliver(slot)) parse(slot);
      return;
    }
    std::vector<Slot> slots(pipeline_slots());
    run_pipeline([&](std::size_t slot) { return fetch(slots[slot]); }, [&](std::size_t slot) { parse(slots[slot]); },
                 [&](std::size_t slot) { deliver(slots[slot]); });
  }

 private:
  bool fetch(Slot& slot) {
    if (is_at_end_) return false;
    std::string& buffer = slot.buffer;
    std::size_t filled = carried_.size();
    std::size_t whole = 0;
    buffer.replace(0, filled, carried_);
    while (whole == 0 && !is_at_end_ && filled <= longest_record) {
      const std::size_t wanted = std::max(chunk_size, filled);
      buffer.resize(std::max(buffer.size(), filled + wanted + 1 + padding));
      const std::size_t got = input_.read(buffer.data() + filled, wanted);
      filled += got;
      is_at_end_ = got < wanted;
      const std::string_view text(buffer.data(), filled);
      if (is_at_end_) {
        whole = filled;
      } else {
        whole = reader_.whole_records ? reader_.whole_records(text) : text.rfind('\n') + 1;
      }
    }
    slot.is_too_long = whole == 0 && filled > 0;
    is_at_end_ |= slot.is_too_long;
    carried_.assign(buffer, whole, filled - whole);
    slot.is_padded = whole > 0 && buffer[whole - 1] != '\n';
    slot.chunk.ends_unfinished = slot.is_padded && is_at_end_;
    if (slot.is_padded) buffer[whole++] = '\n';
    slot.chunk.text = {buffer.data(), whole};
    slot.expected_size = input_.expected_size();
    return filled > 0;
  }

  void parse(Slot& slot) const {
    slot.lines = count_lines(slot.chunk.text) - (slot.is_padded ? 1 : 0);
    if (!slot.is_too_long && reader_.parse) reader_.parse(slot.chunk);
  }

  void deliver(Slot& slot) {
    if (slot.is_too_long) {
      throw InputError(Place{input_.name(), line_}, "this record is longer than {} MiB; is a quote left open?",
                       longest_record >> 20);
    }
    Chunk& chunk = slot.chunk;
    if (reader_.in_order) reader_.in_order(chunk);
    report_damage(chunk);
    log_.skipped.add(std::exchange(chunk.skipped, {}));
    log_.jobs.append(chunk.jobs);
    chunk.jobs.truncate(0);
    // A table remembers every name that it has seen, and appending it costs time for each.
    if (++slot.uses % uses_of_a_table == 0) chunk.jobs = {};
    line_ += slot.lines;
    bytes_ += chunk.text.size();
    make_room(slot.expected_size);
  }

  [[nodiscard]] Place place_of(const Chunk& chunk, const char* where) const {
    return {input_.name(), line_ + count_lines(chunk.text.substr(0, where - chunk.text.data()))};
  }

  void report_damage(Chunk& chunk) {
    for (const auto& [where, cause] : chunk.damage) {
      if (damaged_++ >= most_damage_shown) continue;
      const Place place = place_of(chunk, where);
      if (!skip_bad_) throw InputError(place, "{}; mend the record, or pass --skip-bad to leave it out", cause);
      log_.notices.push_back(place.locate("left out: " + cause));
    }
    log_.skipped.add("damaged", chunk.damage.size());
    chunk.damage.clear();
    if (chunk.unfinished == nullptr) return;
    log_.notices.push_back(place_of(chunk, chunk.unfinished)
                               .locate(chunk.is_half_written
                                           ? "left out: the last line is half-written"
                                           : "the last line has no newline, but all its fields, so it counts"));
    log_.skipped.add("half_written", chunk.is_half_written ? 1 : 0);
  }

  /// Sizes the columns once from the rate of jobs so far, which saves copying them as they grow.
  void make_room(std::size_t expected_bytes) {
    constexpr double margin = 1.2;
    constexpr double most_growth = 4096;
    if (log_.jobs.size() <= room_ || expected_bytes <= bytes_) return;
    const double growth = std::min(static_cast<double>(expected_bytes) / static_cast<double>(bytes_), most_growth);
    const auto expected =
        static_cast<std::size_t>(static_cast<double>(log_.jobs.size() - earlier_jobs_) * growth * margin);
    // Room for each of many small files in turn would copy the table once for each.
    if (expected < earlier_jobs_) return;
    room_ = earlier_jobs_ + expected;
    log_.jobs.reserve(room_);
  }

  Input& input_;
  const ChunkReader& reader_;
  bool skip_bad_;
  Log& log_;

  std::string carried_;
  bool is_at_end_ = false;

  std::size_t line_;
  std::size_t earlier_jobs_;
  std::size_t bytes_ = 0;
  std::size_t room_ = 0;
  std::size_t damaged_ = 0;
};

}  // namespace

void Chunk::damaged(const char* where, std::string cause) {
  jobs.truncate(jobs.size());
  damage.emplace_back(where, std::move(cause));
}

void read_chunks(Input& input, const ChunkReader& reader, bool skip_bad, Log& log) {
  ChunkPipeline(input, reader, skip_bad, log).run();
}

}  // namespace gridwright
