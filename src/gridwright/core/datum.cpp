#include <algorithm>
#include <cmath>

#include <gridwright/core/datum.hpp>

namespace gridwright {

Datum::Datum(bool flag) : kind_(Kind::flag), number_(flag ? 1 : 0) {}
Datum::Datum(double number) : kind_(std::isfinite(number) ? Kind::number : Kind::null), number_(number) {}
Datum::Datum(std::string_view text) : kind_(Kind::text), text_(text) {}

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

const Datum& Datum::operator[](std::string_view key) const {
  static const Datum null;
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? null : items_[found - keys_.begin()];
}

Datum& Datum::set(std::string_view key, Datum value) {
  kind_ = Kind::record;
  if (const auto found = std::ranges::find(keys_, key); found != keys_.end()) {
    items_[found - keys_.begin()] = std::move(value);
  } else {
    keys_.emplace_back(key);
    items_.push_back(std::move(value));
  }
  return *this;
}

Datum& Datum::merge(const Datum& other) {
  for (std::size_t i = 0; i < other.keys_.size(); ++i) set(other.keys_[i], other.items_[i]);
  return *this;
}

Datum& Datum::push_back(Datum item) {
  kind_ = Kind::list;
  items_.push_back(std::move(item));
  return *this;
}

}  // namespace gridwright
