#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/time.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

namespace gridwright::maui {

/// `NAME value`, `NAME[index] value`, or one `ATTRIBUTE=value` of a line `NAME[index] ...`. Names are in upper case.
/// The readers of values throw InputError with the line.
struct Directive {
  std::string name;
  std::string index;
  std::string attribute;
  std::string value;
  Place place;
  bool is_override = false;
  bool is_moab = false;
  Effect effect = Effect::unknown;
  std::string remark;

  /// As `--set config.KEY` would name it.
  [[nodiscard]] std::string key() const;

  [[nodiscard]] double number(double least = -1e15, double most = 1e15) const;
  [[nodiscard]] std::int32_t count(double most = 1e9) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] Seconds duration() const { return duration_of(value); }
  [[nodiscard]] Seconds duration_of(std::string_view text) const;
  [[nodiscard]] std::vector<std::string> list() const;

  /// The position of the first choice that has the value among its blank-separated spellings.
  [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> choices) const;

  [[nodiscard]] InputError malformed(std::string_view expectation) const;

  void judge(Effect verdict, std::string why = {}) {
    effect = verdict;
    remark = std::move(why);
  }
};

/// The settings of some files, with their includes, and then the overrides.
class Directives {
 public:
  Directives(std::span<const ConfigFile> files, std::span<const Override> overrides);

  /// The setting under any of its blank-separated names, marked as modelled; null if it is not set. The last one
  /// counts.
  Directive* take(std::string_view names);

  /// Every directive of a name, in order. The caller judges them.
  std::vector<Directive*> all(std::string_view name);

  [[nodiscard]] std::vector<Directive>& list() { return directives_; }

 private:
  void add_line(std::string_view line, const Place& place);
  void add_attributes(Directive directive, std::string_view text);
  void add_override(const Override& setting);

  std::vector<Directive> directives_;
};

}  // namespace gridwright::maui
