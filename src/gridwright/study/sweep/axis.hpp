#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>

namespace gridwright {

/// How finely a range without a step is divided: into values that are all run, or for a search among them.
enum class Grain : std::uint8_t { coarse, fine };

/// A setting and the values that it is to take.
class Axis {
 public:
  /// Reads `KEY=ITEM,ITEM,...`. An item is a value, `LOW..HIGH`, or such a range with `:STEP`, `:xFACTOR` or `:log`.
  /// A flag or a choice needs only its key. Throws InputError.
  Axis(std::string_view text, const Setting& root, Grain grain);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::size_t size() const { return steps_ ? steps_->count : values_.size(); }

  /// Whether the values are those of one range, so that neighbours are alike.
  [[nodiscard]] bool is_range() const { return is_range_; }

  /// As `--set` takes it.
  [[nodiscard]] std::string value(std::size_t position) const;

  /// A value as results hold it: a number in the setting's unit if it is one, else its text.
  [[nodiscard]] Datum datum(std::string_view value) const;

  /// Where a value is, however it is spelt.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view value) const;

  /// Like `find`, but a value that falls inside a range takes the place of the nearest one.
  std::optional<std::size_t> adopt(std::string_view value);

 private:
  /// Evenly spaced values, which may be too many to list.
  struct Steps {
    double low;
    double step;
    std::size_t count;
  };

  struct Range {
    double low;
    double high;
    std::string_view rule;
    bool looks_whole;
  };

  [[nodiscard]] std::optional<double> quantity(std::string_view text) const;
  [[nodiscard]] std::string spelt(double number) const;
  [[nodiscard]] std::string spelt(const Steps& steps, std::size_t position) const;
  [[nodiscard]] std::optional<Range> range_of(std::string_view item);
  [[nodiscard]] Steps steps_of(const Range& range, Grain grain) const;
  [[nodiscard]] std::size_t nearest(double number) const;
  void add_items(std::string_view list, Grain grain);
  void add_range(const Range& range, Grain grain, bool is_alone);
  void add(std::string value);

  std::string key_;
  const Setting* root_;
  const Setting* declaration_;
  std::vector<std::string> values_;
  std::optional<Steps> steps_;  ///< In place of `values_`.
  std::optional<std::pair<std::size_t, std::string>> adopted_;
  bool is_range_ = false;
  bool is_clock_time_ = false;  ///< Of a setting that has no unit of ours, so its scheduler must read it.
};

/// Whether two keys name one setting, in any letter case and as `A[b].C` or `A.b.C`.
bool is_same_key(std::string_view a, std::string_view b);

/// Throws InputError, also for a key that stands twice.
std::vector<Axis> read_axes(const std::vector<std::string>& texts, const Setting& root, Grain grain);

}  // namespace gridwright
