#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/time.hpp>
#include <gridwright/formats/figures.hpp>

// What a report says, as data. web/src/page.ts has the same shapes, and the browser only draws them.
namespace gridwright {

/// A table, or a chart of one: `lines`, `bars`, `heatmap`, `gantt` or `graph`.
class Block {
 public:
  Block(std::string_view type, std::string_view title);

  /// A role is `noise` or `reference`.
  Block& column(std::string_view label, Unit unit, std::string_view role = {});

  /// A column that is named, and has its unit, after a summary's key.
  Block& figure_column(std::string_view key) { return column(label_of(key), unit_of(key)); }

  Block& row(std::vector<Datum> cells);

  /// Sets an option of the drawing, such as `wide` or `axis`.
  Block& with(std::string_view option, Datum value = true);

  /// Adds a sentence below, such as what was left out.
  Block& note(std::string_view sentence);

  [[nodiscard]] bool is_empty() const { return rows_.items().empty(); }
  [[nodiscard]] Datum take();

 private:
  Datum options_;
  Datum columns_ = Datum::list();
  Datum rows_ = Datum::list();
};

/// A table of those `keys` that any of the records has; of all their plain values if `keys` is empty.
Block records_table(std::string_view title, std::span<const Datum> records, std::string_view keys = {});

/// Text as it stands, which the reader can save under the name `file` if there is one.
Datum listing(std::string_view title, std::string text, std::string_view file = {});

/// Some sets of blocks, of which the reader picks one.
class Picker {
 public:
  void add(std::string_view name, std::vector<Block> blocks);
  [[nodiscard]] Datum take(std::string_view title, std::string_view note = {});

 private:
  Datum options_ = Datum::list();
};

class Page {
 public:
  /// The answer is the sentence that it opens with.
  void open(std::string_view title, std::string_view answer);
  void caution(std::string_view text) { cautions_.push_back(text); }

  /// One of the few figures at the top, with another value beside it if that is not null.
  void figure(std::string_view key, const Datum& value, std::string_view beside_label = {}, const Datum& beside = {});

  /// Later blocks go under this heading, which is left out if none does.
  void section(std::string_view title);

  /// Leaves out an empty block.
  void add(Block& block);
  void add(Block&& block) { add(block); }
  void add(Datum block);

  /// Shows times from `from` to `to` as dates.
  void set_calendar(double origin, const Zone& zone, Time from, Time to);
  void set_currency(const Datum& name, const Datum& decimals);

  /// One file that needs nothing else.
  [[nodiscard]] std::string html() &&;

 private:
  Datum opening_;
  Datum cautions_ = Datum::list();
  Datum figures_ = Datum::list();
  Datum locale_ = Datum().set("origin", {});
  std::vector<std::pair<std::string, Datum>> sections_;
};

std::string_view to_string(Unit unit);

/// Rounds to the digits that a chart can show, which keeps the file small.
double rounded(double value);

/// 0 for anything but a count, which a stored summary may hold.
std::size_t as_count(const Datum& value);

}  // namespace gridwright
