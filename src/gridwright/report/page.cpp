#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/report/html.hpp>
#include <gridwright/report/page.hpp>

namespace gridwright {

std::string_view to_string(Unit unit) {
  constexpr auto names = std::to_array<std::string_view>(
      {"text", "count", "number", "duration", "time", "share", "hours", "bytes", "money"});
  return names[static_cast<std::size_t>(unit)];
}

double rounded(double value) { return parse_number(fmt::format("{:.6g}", value)).value_or(value); }

std::size_t as_count(const Datum& value) {
  return value.number() >= 0 && value.number() < 0x1p63 ? static_cast<std::size_t>(value.number()) : 0;
}

Block::Block(std::string_view type, std::string_view title) { options_.set("type", type).set("title", title); }

Block& Block::column(std::string_view label, Unit unit, std::string_view role) {
  Datum column = Datum().set("label", label).set("unit", to_string(unit));
  columns_.push_back(role.empty() ? column : column.set("role", role));
  return *this;
}

Block& Block::row(std::vector<Datum> cells) {
  Datum list = Datum::list();
  for (Datum& cell : cells) list.push_back(std::move(cell));
  rows_.push_back(std::move(list));
  return *this;
}

Block& Block::with(std::string_view option, Datum value) {
  options_.set(option, std::move(value));
  return *this;
}

Block& Block::note(std::string_view sentence) {
  return with("note", trim(fmt::format("{} {}", options_["note"].text(), sentence)));
}

Datum Block::take() { return std::move(options_.set("columns", std::move(columns_)).set("rows", std::move(rows_))); }

Block records_table(std::string_view title, std::span<const Datum> records, std::string_view keys) {
  constexpr std::size_t most_rows = 5000;
  Block table("table", title);
  if (records.empty()) return table;
  if (records.size() > most_rows) {
    table.note(fmt::format("The first {} of {} rows.", format_number(most_rows),
                           format_number(static_cast<double>(records.size()))));
    records = records.first(most_rows);
  }
  std::vector<std::string_view> wanted = split(keys, " ");
  if (wanted.empty()) wanted.assign(records.front().keys().begin(), records.front().keys().end());
  std::vector<std::string_view> shown;
  for (const std::string_view key : wanted) {
    const auto first = std::ranges::find_if(records, [&](const Datum& record) { return !record[key].is_null(); });
    if (first == records.end() || (*first)[key].kind() > Datum::Kind::text) continue;
    table.column(label_of(key), (*first)[key].kind() == Datum::Kind::number ? unit_of(key) : Unit::text);
    shown.push_back(key);
  }
  for (const Datum& record : records) {
    std::vector<Datum> cells;
    for (const std::string_view key : shown) {
      const Datum& value = record[key];
      cells.push_back(value.kind() != Datum::Kind::flag ? value : Datum(value.number() != 0 ? "yes" : "no"));
    }
    table.row(std::move(cells));
  }
  return std::move(table.with("wide", shown.size() > 4));
}

Datum listing(std::string_view title, std::string text, std::string_view file) {
  constexpr std::size_t most_bytes = 200'000;
  Datum block = Datum().set("type", "listing").set("title", title);
  if (text.size() <= most_bytes) return block.set("text", text).set("file", file);
  text.resize(text.rfind('\n', most_bytes) + 1);
  return block.set("text", text).set("note", "This is only its beginning; --out writes all of it.");
}

void Picker::add(std::string_view name, std::vector<Block> blocks) {
  Datum list = Datum::list();
  for (Block& block : blocks) list.push_back(block.take());
  options_.push_back(std::move(Datum().set("name", name).set("blocks", std::move(list))));
}

Datum Picker::take(std::string_view title, std::string_view note) {
  if (options_.items().empty()) return {};
  Datum choice = Datum().set("type", "choice").set("title", title).set("note", note);
  return std::move(choice.set("options", std::move(options_)));
}

void Page::open(std::string_view title, std::string_view answer) { opening_.set("title", title).set("answer", answer); }

void Page::figure(std::string_view key, const Datum& value, std::string_view beside_label, const Datum& beside) {
  if (value.is_null()) return;
  Datum figure = Datum().set("key", key).set("label", label_of(key)).set("unit", to_string(unit_of(key)));
  if (!beside.is_null()) figure.set("beside", Datum().set("label", beside_label).set("value", beside));
  figures_.push_back(figure.set("value", value));
}

void Page::section(std::string_view title) { sections_.emplace_back(title, Datum::list()); }

void Page::add(Block& block) {
  if (!block.is_empty()) add(block.take());
}

void Page::add(Datum block) {
  if (!block.is_null()) sections_.back().second.push_back(std::move(block));
}

void Page::set_calendar(double origin, const Zone& zone, Time from, Time to) {
  const auto offset_at = [&](double time) { return Zone().unix_time(zone.civil(origin + time)) - (origin + time); };
  Datum offsets = Datum::list();
  const auto add_offset = [&](double time) {
    offsets.push_back(Datum().set("from", time).set("seconds", std::round(offset_at(time))));
  };
  constexpr Seconds week = 7 * day;
  constexpr int most_weeks = 10'000;
  const double first = std::floor(from.seconds());
  add_offset(first);
  for (int weeks = 0; weeks < most_weeks && first + weeks * week < to.seconds(); ++weeks) {
    double before = first + weeks * week;
    double after = before + week;
    if (offset_at(before) == offset_at(after)) continue;
    while (after - before > 1) {
      const double middle = std::floor((before + after) / 2);
      (offset_at(middle) == offset_at(before) ? before : after) = middle;
    }
    add_offset(after);
  }
  locale_.set("origin", origin).set("zone", zone.name()).set("offsets", offsets);
}

void Page::set_currency(const Datum& name, const Datum& decimals) {
  locale_.set("currency", name).set("decimals", decimals);
}

std::string Page::html() && {
  Datum sections = Datum::list();
  for (auto& [title, blocks] : sections_) {
    if (!blocks.items().empty())
      sections.push_back(std::move(Datum().set("title", title).set("blocks", std::move(blocks))));
  }
  opening_.set("cautions", cautions_).set("figures", figures_).set("locale", locale_).set("version", version());
  return page_html(opening_.set("sections", std::move(sections)));
}

}  // namespace gridwright
