#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/core/datum.hpp>

namespace gridwright {

struct Datum::Content {
  /// Fewer keys are searched one by one.
  static constexpr std::size_t fewest_indexed = 64;

  std::string text;
  std::vector<std::string> keys;
  std::vector<Datum> items;
  std::map<std::string, std::size_t, std::less<>> positions;

  /// The count of keys if there is no such key.
  [[nodiscard]] std::size_t position_of(std::string_view key) const {
    if (keys.size() < fewest_indexed) return std::ranges::find(keys, key) - keys.begin();
    const auto found = positions.find(key);
    return found == positions.end() ? keys.size() : found->second;
  }

  void add(std::string_view key, Datum value) {
    keys.emplace_back(key);
    items.push_back(std::move(value));
    if (keys.size() < fewest_indexed) return;
    for (std::size_t i = positions.size(); i < keys.size(); ++i) positions.emplace(keys[i], i);
  }
};

Datum::Datum(bool flag) : kind_(Kind::flag), number_(flag ? 1 : 0) {}
Datum::Datum(double number) : kind_(std::isfinite(number) ? Kind::number : Kind::null), number_(number) {}
Datum::Datum(std::string_view text) : kind_(Kind::text) { own_content().text = text; }

Datum Datum::list() {
  Datum empty;
  empty.kind_ = Kind::list;
  return empty;
}

Datum Datum::record() {
  Datum empty;
  empty.kind_ = Kind::record;
  return empty;
}

double Datum::number() const { return kind_ == Kind::number || kind_ == Kind::flag ? number_ : std::nan(""); }

const Datum::Content& Datum::content() const {
  static const Content none;
  return content_ ? *content_ : none;
}

Datum::Content& Datum::own_content() {
  // Counting through a copy, unlike `use_count` alone, orders what follows after the reads of a thread that let go.
  if (std::shared_ptr(content_).use_count() != 2) content_ = std::make_shared<Content>(content());
  return *content_;
}

const std::string& Datum::text() const { return content().text; }
const std::vector<Datum>& Datum::items() const { return content().items; }
const std::vector<std::string>& Datum::keys() const { return content().keys; }

const Datum& Datum::operator[](std::string_view key) const {
  static const Datum null;
  const std::size_t position = content().position_of(key);
  return position == keys().size() ? null : items()[position];
}

Datum& Datum::set(std::string_view key, Datum value) {
  kind_ = Kind::record;
  Content& own = own_content();
  if (const std::size_t position = own.position_of(key); position < own.keys.size()) {
    own.items[position] = std::move(value);
  } else {
    own.add(key, std::move(value));
  }
  return *this;
}

Datum& Datum::merge(const Datum& other) {
  for (std::size_t i = 0; i < other.keys().size(); ++i) set(other.keys()[i], other.items()[i]);
  return *this;
}

Datum& Datum::push_back(Datum item) {
  kind_ = Kind::list;
  own_content().items.push_back(std::move(item));
  return *this;
}

}  // namespace gridwright
