#include <algorithm>
#include <optional>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/slurm/sections.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright::slurm {
namespace {

/// Passes over empty lines and comments.
class Lines {
 public:
  explicit Lines(std::string_view text, std::string source = {}) : rest_(text), place_{std::move(source)} {}

  /// Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      const std::string_view line = take_until(rest_, '\n');
      ++place_.line;
      if (!trim(line).empty() && !trim(line).starts_with('#')) return line;
    }
    return {};
  }

  [[nodiscard]] const Place& place() const { return place_; }

 private:
  std::string_view rest_;
  Place place_;
};

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '\'' || text.front() == '"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// Colons also stand in quotes, in times, and in `gres/gpu:a100`.
std::vector<std::string_view> fields_of(std::string_view text, const Place& place) {
  std::vector<std::string_view> fields;
  std::size_t start = 0;
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool ends_field = i + 1 == text.size() || text[i + 1] == ':';
    if (open_quote != 0) {
      if (c == open_quote && ends_field) open_quote = 0;
    } else if (c == '\'' || c == '"') {
      open_quote = c;
    } else if (c == ':' && !text.substr(0, i).ends_with("gres/gpu") && (ends_field || !is_digit(text[i + 1]))) {
      fields.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  if (open_quote != 0) throw InputError(place, "a quotation mark is not closed");
  fields.push_back(text.substr(start));
  return fields;
}

/// The output of sacctmgr or sshare: with bars between the columns, with a rule of dashes under the header, or as a
/// spreadsheet saves it.
class Table {
 public:
  explicit Table(Lines lines) : lines_(std::move(lines)) {
    constexpr int most_titles = 5;
    for (int titles = 0; titles <= most_titles && !kind() && !has("JobID JobIDRaw Submit"); ++titles) read_header();
  }

  [[nodiscard]] std::optional<Kind> kind() const {
    if (has("JobID JobIDRaw Submit")) return {};
    if (has("Account") && has("RawUsage RawShares")) return Kind::account;
    if (has("TimeStart")) return has("Name Flags") ? Kind::reservation : Kind::event;
    if (has("Name") && has("Priority UsageFactor Preempt GraceTime MaxWall GrpTRES MaxJobsPU MaxTRESPU MaxSubmitPU"))
      return Kind::qos;
    return {};
  }

  [[nodiscard]] bool has(std::string_view names) const {
    return std::ranges::any_of(names_, [names](const std::string& name) { return is_one_of(name, names); });
  }

  bool next() {
    do {
      const std::string_view line = lines_.next();
      if (line.empty()) return false;
      cells_ = cells_of(line == header_ || is_rule(line) ? "" : line);
    } while (std::ranges::all_of(cells_, [](const std::string& cell) { return trim(cell).empty(); }));
    if (cells_.size() != names_.size())
      throw InputError(place(), "this row has {} columns, and the header has {}", cells_.size(), names_.size());
    return true;
  }

  /// With the blanks by which sshare shows the depth of an account.
  [[nodiscard]] std::string_view indented(std::string_view name) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (equal_ignoring_case(names_[i], name)) return whole(cells_[i]);
    }
    return {};
  }

  [[nodiscard]] std::string_view operator[](std::string_view name) const { return trim(indented(name)); }

  void copy_row(Records& records, Record& record) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_index_heading(names_[i]) || trim(cells_[i]).empty() ||
          is_one_of(names_[i], "Name Cluster Reason User TRES Descr Description"))
        continue;
      std::string value(trim(whole(cells_[i])));
      // Factors are small, so a comma in one is a decimal one.
      if (is_one_of(names_[i], "UsageFactor UsageThres LimitFactor")) std::ranges::replace(value, ',', '.');
      records.set(record, names_[i], value, place());
    }
  }

  [[nodiscard]] const Place& place() const { return lines_.place(); }

 private:
  void read_header() {
    const std::string_view header = header_ = lines_.next();
    const std::size_t separator = header.find_first_of("|\t;,");
    separator_ = separator == std::string_view::npos ? '|' : header[separator];
    rule_ = separator == std::string_view::npos && Lines(lines_).next().starts_with("--") ? lines_.next() : "";
    names_ = cells_of(header);
    for (std::string& name : names_) std::erase_if(name, is_blank);
  }

  [[nodiscard]] std::string_view whole(std::string_view cell) const {
    if (!rule_.empty() && cell.ends_with('+'))
      throw InputError(place(), "{} was cut short; export it with --parsable2", quote(cell));
    return cell;
  }

  [[nodiscard]] std::vector<std::string> cells_of(std::string_view line) const {
    std::vector<std::string> cells;
    // Slurm itself quotes nothing, and indents accounts.
    if (rule_.empty() && (line.starts_with('"') || (separator_ != '|' && line.find('"') != std::string_view::npos))) {
      if (CsvRows row(line, separator_); row.next()) cells.assign(row.cells().begin(), row.cells().end());
      return cells;
    }
    for (auto more = rule_.empty() ? std::ranges::count(line, separator_) : -1; more >= 0; --more)
      cells.emplace_back(take_until(line, separator_));
    for (const std::string_view cell : cells_under(rule_, line)) cells.emplace_back(cell);
    return cells;
  }

  Lines lines_;
  char separator_ = '|';
  std::string_view header_;  ///< Files that were joined repeat it.
  std::string_view rule_;
  std::vector<std::string> names_;
  std::vector<std::string> cells_;
};

void read_shares(Table& table, Records& records) {
  std::vector<std::string> path;
  while (table.next()) {
    std::string_view indented = table.indented("Account");
    const std::size_t depth = take_while(indented, is_blank).size();
    const std::string_view account = trim(indented);
    const std::string_view user = table["User"];
    if (account.empty()) throw InputError(table.place(), "this row has no account");
    if (user.empty()) path.resize(std::min(depth, path.size()));
    Record* record = &records.named(Kind::account, account, table.place(), path.empty() ? "root" : path.back());
    if (user.empty()) {
      path.emplace_back(account);
    } else {
      record = &records.named(Kind::user, user, table.place(), account, table["Partition"]);
    }
    if (!table["RawShares"].empty()) records.set(*record, "Fairshare", table["RawShares"], table.place());
    if (!table["RawUsage"].empty()) records.set(*record, "RawUsage", table["RawUsage"], table.place());
  }
}

}  // namespace

bool is_dump(std::string_view text) {
  std::string_view line = Lines(text).next();
  return is_one_of(trim(take_until(line, '-')), "Cluster Parent Account User QOS") && line.starts_with(' ');
}

void read_dump(const ConfigFile& file, Records& records) {
  Lines lines(file.text, printable(file.path));
  const Place& place = lines.place();
  std::string parent = "root";
  while (true) {
    const std::string_view whole = trim(lines.next());
    if (whole.empty()) return;
    std::string_view line = whole;
    const std::string_view title = trim(take_until(line, '-'));
    std::vector<std::string_view> fields = fields_of(trim(line), place);
    const std::string_view name = unquoted(fields.front());
    if (!is_one_of(title, "Cluster Parent Account User QOS") || name.empty())
      throw InputError(place, "{} is not a line of sacctmgr dump, such as Account - 'name':Fairshare=1", quote(whole));
    if (const std::string_view remedy = look_alike_at(name, 0); !remedy.empty()) throw InputError(place, "{}", remedy);
    if (is_one_of(title, "Parent")) {
      if (!records.has(Kind::account, name))
        throw InputError(place, "the parent {} is not an account of the lines before", quote(name));
      parent = name;
    }

    std::vector<std::pair<std::string_view, std::string_view>> pairs;
    std::string_view partition;
    for (std::string_view field : std::span(fields).subspan(1)) {
      if (!field.empty() && field.find('=') == std::string_view::npos)
        throw InputError(place, "{} is not written Key=value", quote(field));
      const std::string_view key = trim(take_until(field, '='));
      if (is_one_of(key, "Partition")) {
        partition = unquoted(field);
      } else if (!unquoted(field).empty()) {
        pairs.emplace_back(key, unquoted(field));
      }
    }
    Record& record = is_one_of(title, "QOS") ? records.named(Kind::qos, name, place)
                     : is_one_of(title, "User")
                         ? records.named(Kind::user, name, place, parent, partition)
                         : records.named(Kind::account, is_one_of(title, "Cluster") ? "root" : name, place, parent);
    for (const auto& [key, value] : pairs) records.set(record, key, value, place);
  }
}

bool is_table(std::string_view text) {
  // The commas of JSON would pass for a spreadsheet's.
  return !trim(text).starts_with('{') && Table(Lines(text)).kind().has_value();
}

void read_table(const ConfigFile& file, Records& records) {
  Table table(Lines(file.text, printable(file.path)));
  const Kind kind = table.kind().value_or(Kind::qos);
  if (kind == Kind::account) return read_shares(table, records);
  if (kind != Kind::qos && (!table.has("NodeName") || !table.has("TimeEnd"))) {
    throw InputError(Place{printable(file.path), 1},
                     "the columns NodeName and TimeEnd are needed; 'gridwright collect slurm' prints the command");
  }
  while (table.next()) {
    const std::string_view name = table[kind == Kind::event ? "NodeName" : "Name"];
    // An event without a node is a change in the cluster's size.
    if (name.empty() && kind == Kind::event) continue;
    if (name.empty()) throw InputError(table.place(), "this row has no name");
    table.copy_row(
        records, kind == Kind::qos ? records.named(kind, name, table.place()) : records.add(kind, name, table.place()));
  }
}

}  // namespace gridwright::slurm
