#include <algorithm>
#include <cmath>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/readers.hpp>

namespace gridwright {

Place JsonValue::place() const { return parent_ == nullptr ? Place{std::string(key_)} : parent_->place(); }

std::string JsonValue::path() const {
  if (parent_ == nullptr) return {};
  const std::string outer = parent_->path();
  if (key_.empty()) return fmt::format("{}[{}]", outer, index_);
  return fmt::format("{}{}{}", outer, outer.empty() ? "" : ".", key_);
}

InputError JsonValue::error(std::string_view cause) const {
  return InputError(place(), "{} {}", parent_ == nullptr ? "the file" : path(), cause);
}

void JsonValue::expect(Datum::Kind kind, std::string_view what) const {
  if (datum_->kind() == kind) return;
  const bool is_text = datum_->kind() == Datum::Kind::text;
  throw error(fmt::format("must be {}{}", what, is_text ? ", not the text " + quote(datum_->text()) : ""));
}

JsonValue JsonValue::operator[](std::string_view key) const {
  expect(Datum::Kind::record, "an object");
  if (!has(key)) throw error(fmt::format("needs '{}'", key));
  return {(*datum_)[key], this, key, 0};
}

std::vector<JsonValue> JsonValue::items(std::optional<std::size_t> count, std::string_view each) const {
  expect(Datum::Kind::list, "a list");
  const std::size_t size = datum_->items().size();
  if (count && size != *count) {
    throw error(fmt::format("has {}, but needs {}: {}", format_count(size, "item"), *count, each));
  }
  std::vector<JsonValue> all;
  all.reserve(size);
  for (const Datum& item : datum_->items()) all.push_back({item, this, {}, all.size()});
  return all;
}

void JsonValue::allow_keys(std::string_view keys) const {
  expect(Datum::Kind::record, "an object");
  const std::vector<std::string_view> known = split(keys, " ");
  for (const std::string& key : datum_->keys()) {
    if (contains(known, key)) continue;
    throw error(fmt::format("has the unknown key {}; {}", quote(key), suggest(key, known)));
  }
}

const std::string& JsonValue::text() const {
  expect(Datum::Kind::text, "text");
  return datum_->text();
}

bool JsonValue::flag() const {
  expect(Datum::Kind::flag, "true or false");
  return datum_->number() != 0;
}

std::size_t JsonValue::count() const {
  const double number = amount();
  if (number != std::floor(number) || number > INT32_MAX) {
    throw error(fmt::format("must be a whole number up to {}, not {}", INT32_MAX, number));
  }
  return static_cast<std::size_t>(number);
}

double JsonValue::amount(std::optional<double> if_null) const {
  if (if_null && datum_->is_null()) return *if_null;
  expect(Datum::Kind::number, if_null ? "a number or null" : "a number");
  const std::string_view fault = fault_of_amount(datum_->number());
  if (!fault.empty()) throw error(fmt::format("{}: {}", fault, datum_->number()));
  return datum_->number();
}

std::vector<double> JsonValue::amounts(std::size_t count, std::string_view each, std::optional<double> if_null) const {
  std::vector<double> all;
  for (const JsonValue& item : items(count, each)) all.push_back(item.amount(if_null));
  return all;
}

Matrix JsonValue::matrix(std::size_t rows, std::string_view each, std::size_t processors,
                         std::optional<double> if_null) const {
  const std::vector<JsonValue> lines = items(rows, each);
  check_placement_size(rows, processors, true, place());
  Matrix cells(rows, processors);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::copy(lines[row].amounts(processors, "one for each processor", if_null), cells[row].begin());
  }
  return cells;
}

std::vector<std::string> JsonValue::names(std::size_t count, std::string_view each) const {
  Names seen;
  std::vector<std::string> all;
  for (const JsonValue& item : items(count, each)) {
    all.push_back(item.text());
    if (seen.intern(all.back()) != all.size()) throw item.error("is empty or stands twice: " + quote(all.back()));
  }
  return all;
}

}  // namespace gridwright
