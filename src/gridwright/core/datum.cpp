#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include <gridwright/core/datum.hpp>

namespace gridwright {
namespace {

/// The keys of one or more records.
struct Keys {
  /// Fewer are searched one by one.
  static constexpr std::size_t fewest_indexed = 64;

  std::vector<std::string> names;
  std::map<std::string, std::size_t, std::less<>> positions;

  /// The count of keys if there is no such key.
  [[nodiscard]] std::size_t position_of(std::string_view key) const {
    if (names.size() < fewest_indexed) return std::ranges::find(names, key) - names.begin();
    const auto found = positions.find(key);
    return found == positions.end() ? names.size() : found->second;
  }

  void add(std::string_view key) {
    names.emplace_back(key);
    if (names.size() < fewest_indexed) return;
    for (std::size_t i = positions.size(); i < names.size(); ++i) positions.emplace(names[i], i);
  }
};

template <class Part>
const Part& or_empty(const std::shared_ptr<Part>& part) {
  static const Part empty;
  return part ? *part : empty;
}

/// What follows is ordered after the reads of a thread that let go.
template <class Part>
bool is_sole_owner(const std::shared_ptr<Part>& part) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer knows no fences. Counting through a copy has the same effect, and doubles the cost of a record.
  return std::shared_ptr(part).use_count() == 2;
#else
  const bool is_sole = part.use_count() == 1;
  std::atomic_thread_fence(std::memory_order_acquire);
  return is_sole;
#endif
}

template <class Part>
Part& owned(std::shared_ptr<Part>& part) {
  if (!is_sole_owner(part)) part = std::make_shared<Part>(or_empty(part));
  return *part;
}

}  // namespace

struct Datum::Content {
  std::string text;
  std::shared_ptr<Keys> keys;
  std::vector<Datum> items;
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

const Datum::Content& Datum::content() const { return or_empty(content_); }
Datum::Content& Datum::own_content() { return owned(content_); }

const std::string& Datum::text() const { return content().text; }
const std::vector<Datum>& Datum::items() const { return content().items; }
const std::vector<std::string>& Datum::keys() const { return or_empty(content().keys).names; }

const Datum& Datum::operator[](std::string_view key) const {
  static const Datum null;
  const std::size_t position = or_empty(content().keys).position_of(key);
  return position == keys().size() ? null : items()[position];
}

Datum& Datum::set(std::string_view key, Datum value) {
  kind_ = Kind::record;
  Content& own = own_content();
  if (const std::size_t position = or_empty(own.keys).position_of(key); position < keys().size()) {
    own.items[position] = std::move(value);
  } else {
    owned(own.keys).add(key);
    own.items.push_back(std::move(value));
  }
  return *this;
}

Datum& Datum::merge(const Datum& other) {
  for (std::size_t i = 0; i < other.keys().size(); ++i) set(other.keys()[i], other.items()[i]);
  return *this;
}

Datum& Datum::push_back(Datum item) {
  kind_ = Kind::list;
  // The rows of a table need one set of keys, and no room to grow.
  if (!item.keys().empty() && !items().empty() && is_sole_owner(item.content_) &&
      item.keys() == items().back().keys()) {
    item.content_->keys = items().back().content_->keys;
    item.content_->items.shrink_to_fit();
  }
  own_content().items.push_back(std::move(item));
  return *this;
}

}  // namespace gridwright
