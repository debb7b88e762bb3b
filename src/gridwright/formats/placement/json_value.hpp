#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// Like `read_json`, in time proportional to the text. Refuses a key that stands twice.
Datum read_large_json(Input& input);

using TakeMember = std::function<void(std::string_view key, const Datum& value)>;

/// The same, but if the document is an object, its members go to `take` and the result is null. A Datum is slow to hold
/// very many keys.
Datum read_json_members(Input& input, const TakeMember& take);

/// A value of a document, whose faults name its place, as in `exec_cost[3][1]`. Its parent must outlive it.
class JsonValue {
 public:
  JsonValue(const Datum& document, std::string_view file) : datum_(&document), key_(file) {}

  [[nodiscard]] const Datum& datum() const { return *datum_; }
  [[nodiscard]] bool is_list() const { return datum_->kind() == Datum::Kind::list; }
  [[nodiscard]] bool has(std::string_view key) const { return !(*datum_)[key].is_null(); }
  [[nodiscard]] Place place() const;
  [[nodiscard]] InputError error(std::string_view cause) const;

  /// A member that must be there.
  JsonValue operator[](std::string_view key) const;

  /// The items of a list, of which there must be `count` if that is given. `each` says what an item stands for.
  [[nodiscard]] std::vector<JsonValue> items(std::optional<std::size_t> count = {}, std::string_view each = {}) const;

  /// How many items a member has; 0 if it is left out.
  [[nodiscard]] std::size_t size_of(std::string_view key) const { return (*datum_)[key].items().size(); }

  /// Refuses any key but the blank-separated ones.
  void allow_keys(std::string_view keys) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::size_t count() const;

  /// A non-negative number. Null is a fault unless it has a meaning.
  [[nodiscard]] double amount(std::optional<double> if_null = {}) const;
  [[nodiscard]] std::vector<double> amounts(std::size_t count, std::string_view each,
                                            std::optional<double> if_null = {}) const;

  /// A row for each of `rows`, with an amount for each processor.
  [[nodiscard]] Matrix matrix(std::size_t rows, std::string_view each, std::size_t processors,
                              std::optional<double> if_null = {}) const;

  /// Distinct names, one for each thing.
  [[nodiscard]] std::vector<std::string> names(std::size_t count, std::string_view each) const;

 private:
  JsonValue(const Datum& datum, const JsonValue* parent, std::string_view key, std::size_t index)
      : datum_(&datum), parent_(parent), key_(key), index_(index) {}

  [[nodiscard]] std::string path() const;
  void expect(Datum::Kind kind, std::string_view what) const;

  const Datum* datum_;
  const JsonValue* parent_ = nullptr;
  std::string_view key_;  ///< The file's name at the root, and empty for an item.
  std::size_t index_ = 0;
};

}  // namespace gridwright
