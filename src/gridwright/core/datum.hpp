#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gridwright {

/// A result as a tree of plain values, in the order they were set. The writers turn it into JSON or CSV, so the code
/// that computes a result needs no JSON library. Copies share their content until one of them is changed.
class Datum {
 public:
  enum class Kind : std::uint8_t { null, flag, number, text, list, record };

  Datum() = default;
  Datum(bool flag);
  Datum(double number);  ///< Null unless finite.
  template <std::integral Integer>
  Datum(Integer number) : Datum(static_cast<double>(number)) {}
  Datum(std::string_view text);
  Datum(const std::string& text) : Datum(std::string_view(text)) {}
  Datum(const char* text) : Datum(std::string_view(text)) {}

  static Datum list();
  static Datum record();

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }

  /// NaN unless this is a number or a flag.
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& text() const;

  /// A list's items, or a record's values in the order of `keys()`.
  [[nodiscard]] const std::vector<Datum>& items() const;
  [[nodiscard]] const std::vector<std::string>& keys() const;

  /// A record's value; null if it has no such key.
  [[nodiscard]] const Datum& operator[](std::string_view key) const;

  /// Makes this a record, and adds or replaces a value.
  Datum& set(std::string_view key, Datum value);

  /// Sets every value of another record.
  Datum& merge(const Datum& other);

  /// Makes this a list, and adds an item.
  Datum& push_back(Datum item);

 private:
  struct Content;

  [[nodiscard]] const Content& content() const;
  Content& own_content();

  Kind kind_ = Kind::null;
  double number_ = 0;
  std::shared_ptr<Content> content_;
};

}  // namespace gridwright
