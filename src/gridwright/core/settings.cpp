#include <algorithm>
#include <filesystem>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_key_parts = 100;

/// Splits at dots, except inside quotes or brackets: `site."a.b".price`, `config.NODECFG[a.b].SPEED`.
std::vector<std::string> split_key(std::string_view key) {
  std::vector<std::string> names(1);
  bool quoted = false;
  bool bracketed = false;
  for (const char c : trim(key)) {
    if (c == '[' || c == ']') bracketed = c == '[';
    if (c == '"') {
      quoted = !quoted;
    } else if (c == '.' && !quoted && !bracketed) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  return names;
}

/// The keys below a group whose declarations match, from the shallowest. Those within entries count only if no other
/// does.
template <class Predicate>
std::vector<std::string> keys_where(const Setting& group, Predicate matches) {
  std::vector<std::string> keys;
  const auto collect = [&](const auto& self, const Setting& table, const std::string& prefix) -> void {
    for (const Setting& member : table.members) {
      const std::string key = prefix + std::string(member.name);
      if (matches(member)) keys.push_back(key);
      self(self, member, key + (member.type == SettingType::entries ? ".NAME." : "."));
    }
  };
  collect(collect, group, "");
  std::ranges::stable_sort(keys, {}, [](const std::string& key) { return std::ranges::count(key, '.'); });
  const auto is_in_entry = [](const std::string& key) { return key.find(".NAME.") != std::string::npos; };
  if (!std::ranges::all_of(keys, is_in_entry)) std::erase_if(keys, is_in_entry);
  return keys;
}

std::vector<std::string> keys_with_choice(const Setting& group, std::string_view value) {
  return keys_where(group, [value](const Setting& setting) { return contains(setting.choices, value); });
}

std::string absolute_path(const std::string& path, const std::string& folder) {
  if (path == "-") return path;
  return std::filesystem::absolute(std::filesystem::path(folder) / path).string();
}

}  // namespace

std::string checked_value(const Setting& root, const Setting& setting, std::string_view value) {
  try {
    return setting.checked(value);
  } catch (const InputError&) {
    const std::vector<std::string> homes = keys_with_choice(root, value);
    if (homes.empty() || setting.type != SettingType::choice) throw;
    throw InputError("unknown value {}, which is a choice of {}; here, {}", quote(value), join(homes, " and "),
                     suggest(value, setting.choices));
  }
}

Settings::Child::Child(Settings child) : node(std::make_unique<Settings>(std::move(child))) {}

std::vector<const Settings*> Settings::children() const {
  std::vector<const Settings*> nodes;
  nodes.reserve(children_.size());
  for (const Child& each : children_) nodes.push_back(each.node.get());
  return nodes;
}

Settings* Settings::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : children_[found->second].node.get();
}

/// Prefers a deeper setting of exactly that name: `policy` is `scheduler.policy`.
std::string Settings::remedy_for_member(std::string_view name, const Place& place) const {
  const std::string prefix = key_.empty() ? "" : printable(key_) + ".";
  const std::vector<std::string> deeper =
      keys_where(*declaration_, [name](const Setting& setting) { return setting.name == name; });
  if (!deeper.empty()) {
    const std::string key = prefix + *std::ranges::min_element(deeper, {}, &std::string::size);
    const std::size_t entry = key.rfind(".NAME.");
    const bool needs_heading = place.line > 0 && entry != std::string::npos && key.find(".NAME.") == entry;
    return needs_heading ? fmt::format("it goes under [[{}]]", key.substr(0, entry))
                         : fmt::format("did you mean '{}'?", key);
  }
  std::vector<std::string_view> names;
  names.reserve(declaration_->members.size());
  for (const Setting& member : declaration_->members) names.push_back(member.name);
  std::string nearest = suggest(name, names);
  // Other programs' keys have capitals, and ours have none.
  const auto open = std::ranges::find(declaration_->members, SettingType::open, &Setting::type);
  if (nearest.ends_with('?') || open == declaration_->members.end() || to_lower(name) == name) return nearest;
  return fmt::format("did you mean {}?", quote(fmt::format("{}{}.{}", prefix, open->name, name)));
}

/// For a value that was given to a group.
std::string Settings::remedy_for_value(std::string_view value) const {
  const std::string key = printable(key_);
  if (is_entry_ && declaration_->member(name_) != nullptr)
    return fmt::format("name the entry first, as in {}NAME.{}", key.substr(0, key.size() - name_.size()), name_);
  std::string_view example = "KEY";
  for (const Setting& member : declaration_->members) example = member.is_group() ? example : member.name;
  const std::vector<std::string> homes = keys_with_choice(*declaration_, value);
  if (!homes.empty()) example = homes.front();
  return fmt::format("set a key in it, such as {}{}.{}", key, is_entry_list() ? ".NAME" : "", example);
}

Settings& Settings::child(std::string_view name, const Place& place) {
  Settings* node = find(name);
  if (node == nullptr) {
    const std::string key = key_.empty() ? std::string(name) : fmt::format("{}.{}", key_, name);
    const bool takes_any_name = is_entry_list() || declaration_->type == SettingType::open;
    const Setting* declaration = takes_any_name ? declaration_ : declaration_->member(name);
    if (!declaration_->is_group()) throw InputError(place, "unknown key {}; {} is not a table", quote(key), key_);
    if (name.empty()) throw InputError(place, "the key {} lacks a name", quote(key));
    if (std::cmp_greater_equal(std::ranges::count(key, '.'), most_key_parts))
      throw InputError(place, "the key {} has more than {} parts", quote(key), most_key_parts);
    if (declaration == nullptr) {
      throw InputError(place, "unknown key {}; {}", quote(key), remedy_for_member(name, place));
    }
    positions_.emplace(name, children_.size());
    node = children_.emplace_back(Settings(*declaration)).node.get();
    node->root_ = root_;
    node->name_ = name;
    node->key_ = key;
    node->is_entry_ = is_entry_list();
  }
  if (!node->is_given_ && !place.source.empty()) {
    node->is_given_ = true;
    node->place_ = place;
  }
  return *node;
}

void Settings::assign(std::vector<std::string> values, const Place& place, const std::string& folder) {
  const Setting& setting = *declaration_;
  if (setting.is_group() && (setting.type != SettingType::open || key_ == setting.name)) {
    throw InputError(place, "{} is {}, not a value; {}", printable(key_), is_entry_ ? "a table" : setting.expectation(),
                     remedy_for_value(values.empty() ? "" : values.front()));
  }
  if (!setting.is_list && values.size() != 1)
    throw InputError(place, "{} takes one value, not a list", printable(key_));
  for (std::string& value : values) {
    try {
      value = setting.type == SettingType::path ? absolute_path(value, folder) : checked_value(*root_, setting, value);
    } catch (const InputError& fault) {
      const std::string subject = place.source == "--" + name_ ? "" : printable(key_) + ": ";
      throw InputError(place, "{}{}", subject, fault.what());
    }
  }
  values_ = std::move(values);
  place_ = place;
}

Settings& Settings::at(std::string_view key, const Place& place) {
  Settings* node = this;
  for (const std::string& name : split_key(key)) node = &node->child(name, place);
  return *node;
}

void Settings::set(std::string_view key, std::string_view value, const Place& place) {
  const std::vector<std::string> names = split_key(key);
  Settings* parent = this;
  for (std::size_t i = 0; i + 1 < names.size(); ++i) parent = &parent->child(names[i], place);
  if (value.empty() && parent->declaration_->type != SettingType::open) return parent->remove(names.back(), place);

  Settings& node = parent->child(names.back(), place);
  if (!node.declaration_->is_list) return node.assign({std::string(value)}, place);
  const std::vector<std::string_view> items = split(value, ",");
  node.assign({items.begin(), items.end()}, place);
}

void Settings::remove(std::string_view name, const Place& place) {
  if (find(name) == nullptr) {
    throw InputError(place, "{} is not set, so an empty value has nothing to remove", quote(child(name, place).key_));
  }
  std::erase_if(children_, [name](const Child& each) { return each.node->name_ == name; });
  positions_.clear();
  for (const Child& each : children_) positions_.emplace(each.node->name_, positions_.size());
}

std::vector<const Settings*> Settings::unread() const {
  std::vector<const Settings*> found;
  if (!values_.empty() && !was_read_) found.push_back(this);
  for (const Child& each : children_) {
    const bool only_addresses_entry =
        is_entry_ && each.node->name_ == "name" && each.node->values_ == std::vector{name_};
    if (!only_addresses_entry) append_all(found, each.node->unread());
  }
  return found;
}

}  // namespace gridwright
