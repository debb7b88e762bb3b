#include <algorithm>
#include <bit>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/logs/sacct_layout.hpp>
#include <gridwright/formats/logs/scanning.hpp>
#include <gridwright/model/job_columns.hpp>

namespace gridwright::logs {
namespace {

struct KnownColumn {
  std::string_view names;  ///< Separated by blanks.
  SacctField field;
  SacctShape shape;
};

using F = SacctField;
using enum SacctShape;

constexpr auto known_columns = std::to_array<KnownColumn>({
    {"JobID", F::id, id},
    {"JobIDRaw", F::raw_id, id},
    {"Cluster", F::cluster, word},
    {"JobName", F::name, free_text},
    {"User", F::user, word},
    {"UID", F::uid, optional_figure},
    {"Group", F::group, anything},
    {"Account", F::account, anything},
    {"Partition", F::partition, word},
    {"QOS", F::qos, word},
    {"State", F::state, state},
    {"Submit", F::submit, stamp},
    {"Eligible", F::eligible, stamp},
    {"Start", F::start, stamp},
    {"End", F::end, stamp},
    {"Elapsed ElapsedRaw", F::elapsed, figure},
    {"Suspended", F::suspended, optional_figure},
    {"Timelimit TimelimitRaw", F::limit, optional_figure},
    {"AllocCPUS NCPUS", F::cores, figure},
    {"ReqCPUS", F::asked_cores, optional_figure},
    {"CPUTime CPUTimeRAW", F::core_time, figure},
    {"NNodes AllocNodes", F::nodes, figure},
    {"ReqNodes", F::asked_nodes, optional_figure},
    {"TotalCPU", F::total_cpu, optional_figure},
    {"UserCPU", F::user_cpu, optional_figure},
    {"SystemCPU", F::system_cpu, optional_figure},
    {"TRESUsageInTot", F::usage, tres},
    {"AllocTRES", F::tres, tres},
    {"ReqTRES", F::asked_tres, tres},
    {"AllocGRES", F::gres, anything},
    {"ReqGRES", F::asked_gres, anything},
    {"ReqMem", F::asked_memory, anything},
    {"NodeList", F::hosts, anything},
    {"Constraints", F::constraints, constraints},
    {"Licenses", F::licenses, anything},
    {"Reservation", F::reservation, anything},
    {"SubmitLine", F::submit_line, free_text},
    {"AdminComment Comment SystemComment Extra WCKey WorkDir StdIn StdOut StdErr Container", F::unused, free_text},
    {"ExitCode DerivedExitCode GID Priority NTasks AssocID DBIndex", F::unused, optional_figure},
});

const KnownColumn* find_column(std::string_view name) {
  const auto found =
      std::ranges::find_if(known_columns, [&](const auto& known) { return is_one_of(name, known.names); });
  return found == known_columns.end() ? nullptr : &*found;
}

bool is_name_character(char c) { return is_letter(c) || is_digit(c); }
bool is_free(SacctShape shape) { return shape == free_text || shape == constraints; }

bool fits(SacctShape shape, std::string_view cell) {
  if (cell.empty()) return shape != id && shape != state && shape != stamp && shape != figure;
  switch (shape) {
    case id:
      return is_slurm_id(cell);
    case word:
      return std::ranges::none_of(cell, is_blank);
    case state:
      return cell.size() > 1 && cell[0] >= 'A' && cell[0] <= 'Z' && cell[1] >= 'A' && cell[1] <= 'Z';
    case stamp:
      return (cell.size() >= 9 && is_digit(cell.front())) || is_one_of(cell, "none unknown");
    case figure:
    case optional_figure:
      return is_digit(cell.front()) || is_one_of(cell, "unlimited partition_limit invalid");
    case tres:
      return contains(cell, "=");
    default:
      return shape != nothing;
  }
}

}  // namespace

bool is_slurm_id(std::string_view text) {
  return !take_while(text, is_digit).empty() && (text.empty() || text[0] == '.' || text[0] == '_' || text[0] == '+');
}

void SacctCells::take_line(std::string_view& rest, std::string_view separator) {
  separator_size_ = separator.size();
  std::size_t count = 1;
  std::size_t length = 0;
  for (std::uint64_t newlines = 0; newlines == 0;) {
    if (starts_.size() < count + block_size + 1) starts_.resize(2 * count + block_size + 1);
    newlines = byte_mask(rest.data() + length, '\n');
    std::uint32_t* starts = starts_.data();
    std::uint64_t marks = byte_mask(rest.data() + length, separator.front()) & below_lowest(newlines);
    for (; marks != 0; marks &= marks - 1) {
      const std::size_t at = length + std::countr_zero(marks);
      if (separator.size() > 1 && (at < starts[count - 1] || !rest.substr(at).starts_with(separator))) continue;
      starts[count++] = static_cast<std::uint32_t>(at + separator.size());
    }
    length += std::countr_zero(newlines);
  }
  text_ = rest.substr(0, length);
  rest.remove_prefix(length + 1);
  if (text_.ends_with('\r')) --length;
  starts_[count] = static_cast<std::uint32_t>(length + separator.size());
  count_ = count;
}

void SacctCells::join(const SacctCells& next) {
  const auto shift = static_cast<std::uint32_t>(next.text_.data() - text_.data());
  starts_.resize(count_);
  for (std::size_t i = 1; i <= next.count_; ++i) starts_.push_back(next.starts_[i] + shift);
  count_ = starts_.size() - 1;
  text_ = {text_.begin(), next.text_.end()};
}

void SacctCells::merge(std::span<const std::size_t> firsts) {
  for (std::size_t i = 0; i < firsts.size(); ++i) starts_[i] = starts_[firsts[i]];
  count_ = firsts.size() - 1;
}

/// The ways to share a record's surplus cells among its columns of free text.
class SacctLayout::Alignment {
 public:
  static constexpr std::size_t most_surplus = 10'000;

  Alignment(std::span<const Column> columns, const SacctCells& cells)
      : columns_(columns), cells_(cells), surplus_(cells.size() - columns.size()) {
    if (surplus_ > most_surplus) return;
    can_finish_.resize((columns.size() + 1) * (surplus_ + 1));
    can_finish_.back() = true;
    for (std::size_t column = columns.size(); column-- > 0;) {
      const SacctShape shape = columns[column].shape;
      bool can_stretch = false;  // Whether the column could end on a later cell.
      for (std::size_t used = surplus_ + 1; used-- > 0;) {
        const std::string_view cell = cells[column + used];
        const bool may_join = shape == free_text || (shape == constraints && !cell.empty());
        const bool can_end = can_finish(column + 1, used);
        can_finish_[column * (surplus_ + 1) + used] = (can_end && fits(shape, cell)) || (may_join && can_stretch);
        can_stretch = may_join && (can_stretch || can_end);
      }
    }
  }

  [[nodiscard]] bool exists() const { return !can_finish_.empty() && can_finish(0, 0); }

  /// Each column's first cell, and then the count of cells. Columns that `is_greedy` accepts take all that they can.
  [[nodiscard]] std::vector<std::size_t> choose(bool (*is_greedy)(SacctShape)) const {
    std::vector<std::size_t> firsts{0};
    for (std::size_t column = 0, used = 0; column < columns_.size(); ++column) {
      const SacctShape shape = columns_[column].shape;
      for (std::size_t more = used; is_free(shape) && more <= surplus_; ++more) {
        const bool is_gap = shape == constraints && cells_[column + more].empty();
        if (is_gap && column + more > firsts.back()) break;
        if (can_finish(column + 1, more)) {
          used = more;
          if (is_gap || !is_greedy(shape)) break;
        }
      }
      firsts.push_back(column + 1 + used);
    }
    return firsts;
  }

 private:
  /// Whether the columns from `column` on fit, when the earlier ones have taken `used` surplus cells.
  [[nodiscard]] bool can_finish(std::size_t column, std::size_t used) const {
    return can_finish_[column * (surplus_ + 1) + used];
  }

  std::span<const Column> columns_;
  const SacctCells& cells_;
  std::size_t surplus_;
  std::vector<bool> can_finish_;
};

SacctLayout::SacctLayout(std::span<const std::string_view> names, std::string_view separator) : separator_(separator) {
  positions_.fill(absent);
  for (const std::string_view name : names) {
    const KnownColumn* known = find_column(name);
    Column column{std::string(name), known != nullptr ? known->field : F::unused, name.empty() ? nothing : anything};
    if (known != nullptr) column.shape = known->shape;
    if (separator == "," && column.field == F::hosts) column.shape = free_text;
    if (column.field != F::unused && !has(column.field)) positions_[static_cast<std::size_t>(column.field)] = size();
    if (is_free(column.shape)) first_free_ = std::min(first_free_, size());
    columns_.push_back(std::move(column));
  }
}

std::optional<SacctLayout> SacctLayout::from_header(std::string_view line) {
  constexpr std::size_t most_columns = 1000;
  std::string_view rest = line;
  take_while(rest, is_name_character);
  const std::string_view separator = take_while(rest, [](char c) { return !is_name_character(c); });
  if (trim(separator).empty() && separator != "\t") return {};
  std::vector<std::string_view> names;
  for (rest = line; names.size() < most_columns; rest.remove_prefix(separator.size())) {
    const std::string_view name = names.emplace_back(take_while(rest, is_name_character));
    const bool is_ours = find_column(name) == nullptr && find_job_column(name) != nullptr && name != "Reason";
    if (is_ours || (!rest.empty() && (name.empty() || !rest.starts_with(separator)))) return {};
    if (rest.empty()) break;
  }
  SacctLayout layout(names, separator);
  const bool has_id = layout.has(F::id) || layout.has(F::raw_id);
  const bool has_size = layout.has(F::cores) || layout.has(F::tres) || layout.has(F::core_time);
  // The same few names could head a job table, though hardly in sacct's own capitals.
  const bool is_sacct = (contains(line, "JobID") || contains(line, "CPU") || contains(line, "TRES")) &&
                        (separator == "|" ? has_id || has_size : has_id && has_size);
  return is_sacct ? std::optional(std::move(layout)) : std::nullopt;
}

bool SacctLayout::uses(std::string_view name) {
  const KnownColumn* column = find_column(name);
  return column != nullptr && column->field != F::unused;
}

SacctLayout SacctLayout::from_names(std::span<const std::string> names, std::string_view head) {
  std::vector<std::string_view> bare;
  for (std::string_view name : names) bare.push_back(trim(take_piece(name, '%')));
  // `sacct -p` ends each row with a separator, and `-P` does not.
  int votes_for_trailing = 0;
  for (int tried = 0; tried < 100 && !head.empty(); ++tried) {
    const std::string_view line = trim(take_until(head, '\n'));
    const std::size_t cells = std::ranges::count(line, '|') + 1;
    if (cells >= names.size()) votes_for_trailing += cells > names.size() && line.ends_with('|') ? 1 : -1;
  }
  if (votes_for_trailing > 0) bare.emplace_back();
  return {bare, "|"};
}

std::vector<std::string_view> SacctLayout::unused_names() const {
  std::vector<std::string_view> names;
  for (const Column& column : columns_) {
    if (column.field == F::unused && !column.name.empty()) names.emplace_back(column.name);
  }
  return names;
}

bool SacctLayout::ends_well(const SacctCells& cells) const {
  return first_free_ >= size() - 1 || fits(columns_.back().shape, cells[cells.size() - 1]);
}

bool SacctLayout::begins_record(const SacctCells& cells) const {
  bool has_evidence = false;
  for (std::size_t i = 0; i < std::min({cells.size(), size(), first_free_}); ++i) {
    const SacctShape shape = columns_[i].shape;
    const bool may_be_cut = i + 1 == cells.size() && has_evidence;
    if (!may_be_cut && !fits(shape, cells[i])) return false;
    has_evidence |= shape == id || shape == state || shape == stamp;
  }
  return has_evidence;
}

bool SacctLayout::is_record(const SacctCells& cells) const {
  return cells.size() >= size() && Alignment(columns_, cells).exists();
}

void SacctLayout::realign(SacctCells& cells) const {
  const Alignment alignment(columns_, cells);
  if (!alignment.exists()) throw InputError("this row has {} cells for {} columns", cells.size(), size());
  const std::vector<std::size_t> earliest = alignment.choose([](SacctShape) { return true; });
  const std::vector<std::size_t> latest = alignment.choose([](SacctShape) { return false; });
  for (std::size_t i = 0; i < size(); ++i) {
    const Column& column = columns_[i];
    if (column.field == F::unused || is_free(column.shape) || cells[earliest[i]] == cells[latest[i]]) continue;
    throw InputError("a {} inside a text leaves {} open: it could be {} or {} (export with --delimiter='^|^')",
                     quote(separator_), column.name, quote(cells[earliest[i]]), quote(cells[latest[i]]));
  }
  cells.merge(alignment.choose([](SacctShape shape) { return shape == constraints; }));
}

}  // namespace gridwright::logs
