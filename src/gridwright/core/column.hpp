#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <gridwright/core/names.hpp>
#include <gridwright/core/time.hpp>

namespace gridwright {

using Row = std::uint32_t;

/// What a cell holds when the input does not say.
template <class T>
inline constexpr T unknown{};
template <>
inline constexpr double unknown<double> = std::numeric_limits<double>::quiet_NaN();
template <>
inline constexpr Time unknown<Time>{unknown<double>};
template <>
inline constexpr std::int32_t unknown<std::int32_t> = -1;

inline bool is_known(double value) { return !std::isnan(value); }
inline bool is_known(Time value) { return !std::isnan(value.seconds()); }
inline bool is_known(std::int32_t count) { return count >= 0; }

template <class T>
T known_or(T value, std::type_identity_t<T> fallback) {
  return is_known(value) ? value : fallback;
}

/// Uninitialised memory. Large blocks ask for huge pages: faulting in small ones costs more than parsing a log.
std::shared_ptr<void> allocate_column(std::size_t bytes);

/// One value per row. Rows past the end read as unknown, so a column that nobody filled costs nothing.
/// Copies share their memory until one of them is changed.
template <class T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  Column(std::size_t size, T value) { resize(size, value); }
  Column(const Column&) = default;
  Column(Column&& other) noexcept { swap(other); }
  Column& operator=(Column other) noexcept {
    swap(other);
    return *this;
  }
  ~Column() = default;

  [[nodiscard]] T operator[](std::size_t row) const { return row < size_ ? data()[row] : unknown<T>; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const T> values() const { return {data(), size_}; }

  /// The values, for changing in place. Valid until the column is copied or grows.
  std::span<T> edit() {
    reserve(size_);
    return {data(), size_};
  }

  /// Rows that this skips become unknown.
  void set(std::size_t row, T value) {
    if (row >= capacity_ || memory_.use_count() > 1) [[unlikely]]
      make_room(row + 1);
    while (size_ < row) data()[size_++] = unknown<T>;
    data()[row] = value;
    size_ = std::max(size_, row + 1);
  }

  void push_back(T value) { set(size_, value); }

  void resize(std::size_t size, T filler = unknown<T>) {
    if (size > size_) {
      make_room(size);
      std::fill(data() + size_, data() + size, filler);
    }
    size_ = size;
  }

  void reserve(std::size_t capacity) {
    if (capacity > capacity_ || memory_.use_count() > 1) reallocate(std::max(capacity, size_));
  }

  void extend(std::span<const T> more) {
    make_room(size_ + more.size());
    std::copy(more.begin(), more.end(), data() + size_);
    size_ += more.size();
  }

  /// Puts `other` at rows `first` and on, in place of what was there.
  void append(std::size_t first, const Column& other) {
    if (other.empty()) return;
    resize(first);
    extend(other.values());
  }

  [[nodiscard]] Column select(std::span<const Row> rows) const {
    Column chosen;
    if (empty()) return chosen;
    chosen.reserve(rows.size());
    for (const Row row : rows) chosen.data()[chosen.size_++] = (*this)[row];
    return chosen;
  }

 private:
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  void swap(Column& other) noexcept {
    memory_.swap(other.memory_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void make_room(std::size_t size) {
    if (size > capacity_) {
      reallocate(std::max({size, 2 * capacity_, std::size_t{64}}));
    } else if (memory_.use_count() > 1) {
      reallocate(capacity_);
    }
  }

  [[gnu::noinline]] void reallocate(std::size_t capacity) {
    std::shared_ptr<void> larger = allocate_column(capacity * sizeof(T));
    std::copy_n(data(), size_, static_cast<T*>(larger.get()));
    memory_ = std::move(larger);
    capacity_ = capacity;
  }

  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A column of text with few distinct values, such as users. Unknown is the empty text, with id 0.
class NameColumn {
 public:
  [[nodiscard]] std::string_view operator[](std::size_t row) const { return names()[ids_[row]]; }
  [[nodiscard]] NameId id(std::size_t row) const { return ids_[row]; }
  [[nodiscard]] const Names& names() const;
  [[nodiscard]] bool empty() const { return ids_.empty(); }

  NameId intern(std::string_view name);
  void set_id(std::size_t row, NameId id) { ids_.set(row, id); }
  void set(std::size_t row, std::string_view name) {
    if (!name.empty() || row < ids_.size()) ids_.set(row, intern(name));
  }

  void reserve(std::size_t rows) { ids_.reserve(rows); }
  void resize(std::size_t rows) { ids_.resize(rows); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  void append(std::size_t first, const NameColumn& other);
  [[nodiscard]] NameColumn select(std::span<const Row> rows) const;

 private:
  Column<NameId> ids_;
  std::shared_ptr<Names> names_;
};

/// A column of text that differs from row to row, such as ids. Unknown is the empty text.
class TextColumn {
 public:
  [[nodiscard]] std::string_view operator[](std::size_t row) const {
    if (row >= ends_.size()) return {};
    const std::size_t first = row == 0 ? 0 : ends_[row - 1];
    return {letters_.values().data() + first, ends_[row] - first};
  }
  [[nodiscard]] bool empty() const { return ends_.empty(); }
  [[nodiscard]] std::size_t size() const { return ends_.size(); }

  /// Rows are set in rising order: any rows from `row` on are dropped first.
  void set(std::size_t row, std::string_view text) {
    if (row != ends_.size()) [[unlikely]] {
      if (text.empty() && row > ends_.size()) return;
      resize(row);
    }
    if (text.empty()) return;
    letters_.extend(text);
    ends_.push_back(letters_.size());
  }

  void reserve(std::size_t rows);
  void resize(std::size_t rows);
  void append(std::size_t first, const TextColumn& other);
  [[nodiscard]] TextColumn select(std::span<const Row> rows) const;

 private:
  Column<char> letters_;
  Column<std::size_t> ends_;
};

}  // namespace gridwright
