#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/error.hpp>
#include <gridwright/core/setting.hpp>

namespace gridwright {

/// A node of the settings tree: a value, a table, a list of entries, or one entry of such a list.
/// Scenario files and options fill the tree, every value is checked against its declaration on the way in, and a
/// model reads it through a Scope.
class Settings {
 public:
  /// An empty tree. The declaration must outlive it.
  explicit Settings(const Setting& root) : declaration_(&root), root_(&root) {}

  [[nodiscard]] const Setting& declaration() const { return *declaration_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& key() const { return key_; }  ///< The dotted path from the root.
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const std::vector<std::string>& values() const { return values_; }
  [[nodiscard]] bool is_entry_list() const { return declaration_->type == SettingType::entries && !is_entry_; }
  [[nodiscard]] bool was_read() const { return was_read_; }

  [[nodiscard]] std::size_t size() const { return children_.size(); }

  /// In the order they were first set.
  [[nodiscard]] std::vector<const Settings*> children() const;

  /// The member or entry of that name, which is added if need be. Throws InputError for an undeclared name.
  Settings& child(std::string_view name, const Place& place);

  /// Gives this setting its value, or the items of its list. Relative paths start at `folder`. Throws InputError.
  void assign(std::vector<std::string> values, const Place& place, const std::string& folder = {});

  /// Sets a dotted key, as an option does. A list is separated by commas; an empty value removes a setting or entry.
  void set(std::string_view key, std::string_view value, const Place& place);

  /// The node at a dotted key, which is added if need be.
  Settings& at(std::string_view key, const Place& place);

  /// The values that no model has read, and so had no effect.
  [[nodiscard]] std::vector<const Settings*> unread() const;

 private:
  friend class Scope;

  /// Owns a child at a fixed address, and copies it deeply.
  struct Child {
    explicit Child(Settings child);
    Child(const Child& other) : Child(*other.node) {}
    Child(Child&&) noexcept = default;
    Child& operator=(Child other) noexcept {
      node.swap(other.node);
      return *this;
    }
    ~Child() = default;

    std::unique_ptr<Settings> node;
  };

  [[nodiscard]] Settings* find(std::string_view name) const;
  [[nodiscard]] std::string remedy_for_member(std::string_view name, const Place& place) const;
  [[nodiscard]] std::string remedy_for_value(std::string_view value) const;
  void remove(std::string_view name, const Place& place);

  const Setting* declaration_;
  const Setting* root_;  ///< Of the whole tree, for messages that point to another key.
  std::string name_;
  std::string key_;
  Place place_;
  std::vector<std::string> values_;
  bool is_entry_ = false;
  bool is_given_ = false;  ///< By the user, as opposed to a default that reading filled in.
  bool was_read_ = false;
  std::vector<Child> children_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

/// As `Setting::checked`. If the value is a choice of other keys under `root`, the message names them.
std::string checked_value(const Setting& root, const Setting& setting, std::string_view value);

}  // namespace gridwright
