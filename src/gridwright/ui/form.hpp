#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>

// A form is a scenario as the page holds it. A table is a record, entries are a list of records, an open table is a
// list of `key` and `value`, and a value is text as it was typed, or a list of such. Paths start at the current folder.
// A field is named by the way to it, such as `site/0/price`.
namespace gridwright::ui {

/// All that the page needs to draw a form for any scenario.
Datum form_declaration();

Datum form_of(const Settings& settings);

/// The settings that a form gives, and what is wrong with its values.
class FilledForm {
 public:
  explicit FilledForm(const Datum& form);

  /// Without the values that have faults.
  [[nodiscard]] Settings& settings() { return settings_; }

  /// A list of remarks.
  [[nodiscard]] const Datum& faults() const { return faults_; }

  /// A fault or notice about these settings, as its `message` and the `field` that it concerns, which may be empty.
  [[nodiscard]] Datum remark(std::string_view message) const;

 private:
  Place place_of(const std::string& field, const Settings& parent, std::string_view name);
  /// For a message without a place: that of a file that it begins with, or of a table that it asks for.
  [[nodiscard]] std::string field_named_in(std::string_view message) const;
  void fill_table(const Datum& form, const std::string& prefix, Settings& table);
  void fill_entries(const Datum& form, const std::string& field, Settings& list);
  void fill_open_table(const Datum& form, const std::string& field, Settings& table);

  struct Field {
    std::string name;
    std::string key;
    std::vector<std::string> paths;
  };

  Settings settings_;
  std::vector<Field> fields_;  ///< A place's line is a position in these, from 1.
  Datum faults_ = Datum::list();
};

}  // namespace gridwright::ui
