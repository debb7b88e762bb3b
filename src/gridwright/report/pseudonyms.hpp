#pragma once

#include <map>
#include <string>
#include <string_view>

#include <gridwright/core/datum.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// Replaces the names of users, groups, accounts and jobs, the same way wherever they occur. Names are numbered as they
/// are met, so a number tells nothing of its name.
class Pseudonyms {
 public:
  /// Call these on everything before `hide`, since a queue or a host may be named after a person.
  void learn(const JobTable& jobs);
  void learn(const Datum& datum);

  [[nodiscard]] JobTable hide(JobTable jobs) const;
  [[nodiscard]] Datum hide(const Datum& datum) const { return hide("", datum); }

  /// Replaces the names that stand in the text as whole words, other than bare numbers.
  [[nodiscard]] std::string hide_in(std::string_view text) const;

 private:
  using Replacements = std::map<std::string, std::string, std::less<>>;

  void learn(std::string_view kind, std::string_view name);
  [[nodiscard]] Datum hide(std::string_view key, const Datum& datum) const;
  [[nodiscard]] std::string hide_name(std::string_view key, std::string_view name) const;

  std::map<std::string, Replacements, std::less<>> by_kind_;
  Replacements words_;  ///< In lower case.
  std::size_t longest_ = 0;
};

}  // namespace gridwright
