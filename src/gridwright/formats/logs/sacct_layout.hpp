#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The columns of `sacct --parsable`, which escapes nothing: a job's name may hold the separator, or a newline.
namespace gridwright::logs {

enum class SacctField : std::uint8_t {
  id,
  raw_id,
  cluster,
  name,
  user,
  uid,
  group,
  account,
  partition,
  qos,
  state,
  submit,
  eligible,
  start,
  end,
  elapsed,
  suspended,
  limit,
  cores,
  asked_cores,
  core_time,
  nodes,
  asked_nodes,
  total_cpu,
  user_cpu,
  system_cpu,
  usage,
  tres,
  asked_tres,
  gres,
  asked_gres,
  asked_memory,
  hosts,
  constraints,
  licenses,
  reservation,
  submit_line,
  unused,
};

/// What a column's cells look like, by which a row with too many separators is put right.
enum class SacctShape : std::uint8_t {
  id,
  word,
  state,
  stamp,
  figure,
  optional_figure,
  tres,
  constraints,
  free_text,
  nothing,
  anything
};

/// The cells of one record.
class SacctCells {
 public:
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view operator[](std::size_t cell) const { return span(cell, cell); }
  [[nodiscard]] std::string_view span(std::size_t first, std::size_t last) const {
    return {text_.data() + starts_[first], starts_[last + 1] - starts_[first] - separator_size_};
  }

  /// Splits the first line of `rest`, which is part of a chunk, and removes it.
  void take_line(std::string_view& rest, std::string_view separator);

  /// Adds the cells of the line that follows; the newline falls inside a cell.
  void join(const SacctCells& next);

  /// Keeps only the cells that begin at these positions.
  void merge(std::span<const std::size_t> firsts);

 private:
  std::string_view text_;
  std::vector<std::uint32_t> starts_;
  std::size_t count_ = 0;
  std::size_t separator_size_ = 1;
};

class SacctLayout {
 public:
  /// Nothing unless the line is sacct's header.
  static std::optional<SacctLayout> from_header(std::string_view line);

  /// Whether a column of that name matters.
  static bool uses(std::string_view name);

  /// For a dump without a header, whose first rows are `head`. Throws InputError.
  static SacctLayout from_names(std::span<const std::string> names, std::string_view head);

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] std::string_view separator() const { return separator_; }
  [[nodiscard]] bool has(SacctField field) const { return position(field) != absent; }
  [[nodiscard]] std::vector<std::string_view> unused_names() const;

  /// Empty if there is no such column. The cells must be as many as the columns.
  [[nodiscard]] std::string_view cell(const SacctCells& cells, SacctField field) const {
    return has(field) ? cells[position(field)] : std::string_view();
  }

  /// Whether the last of so many cells could be text that goes on in the next line.
  [[nodiscard]] bool may_continue(std::size_t cells) const { return first_free_ < cells; }
  [[nodiscard]] bool ends_in_free_text() const { return columns_.back().shape == SacctShape::free_text; }
  [[nodiscard]] SacctField last_field() const { return columns_.back().field; }

  /// Whether the last cell could end a record. If not, separators in a text may hide that the record goes on.
  [[nodiscard]] bool ends_well(const SacctCells& cells) const;

  /// Whether the cells, however few, look like the first of a record.
  [[nodiscard]] bool begins_record(const SacctCells& cells) const;

  /// Whether the cells are a whole record, with every cell in the shape of its column.
  [[nodiscard]] bool is_record(const SacctCells& cells) const;

  /// Gives surplus separators to the columns of free text. Throws InputError unless that can be done in one way.
  void realign(SacctCells& cells) const;

 private:
  struct Column {
    std::string name;
    SacctField field;
    SacctShape shape;
  };
  class Alignment;

  static constexpr std::size_t absent = SIZE_MAX;

  SacctLayout(std::span<const std::string_view> names, std::string_view separator);
  [[nodiscard]] std::size_t position(SacctField field) const { return positions_[static_cast<std::size_t>(field)]; }

  std::string separator_;
  std::vector<Column> columns_;
  std::array<std::size_t, static_cast<std::size_t>(SacctField::unused)> positions_{};
  std::size_t first_free_ = absent;
};

/// Whether the text has the shape of `7`, `7_3`, `7_[4-9]`, `8+1` or `7.batch`.
bool is_slurm_id(std::string_view text);

}  // namespace gridwright::logs
