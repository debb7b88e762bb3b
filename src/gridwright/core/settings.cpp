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

void collect_keys(const Setting& group, const std::string& prefix, std::vector<std::string>& keys) {
  for (const Setting& member : group.members) {
    keys.push_back(prefix + std::string(member.name));
    collect_keys(member, keys.back() + (member.type == SettingType::entries ? ".NAME." : "."), keys);
  }
}

/// Prefers a deeper setting of exactly that name: `policy` is `scheduler.policy`.
std::string suggest_member(const Setting& group, std::string_view name) {
  std::vector<std::string> keys;
  collect_keys(group, "", keys);
  std::erase_if(keys, [ending = "." + std::string(name)](const std::string& key) { return !key.ends_with(ending); });
  if (!keys.empty()) return fmt::format("did you mean '{}'?", *std::ranges::min_element(keys, {}, &std::string::size));
  std::vector<std::string_view> names;
  names.reserve(group.members.size());
  for (const Setting& member : group.members) names.push_back(member.name);
  return suggest(name, names);
}

std::string absolute_path(const std::string& path, const std::string& folder) {
  if (path == "-") return path;
  return std::filesystem::absolute(std::filesystem::path(folder) / path).string();
}

}  // namespace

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
      throw InputError(place, "unknown key {}; {}", quote(key), suggest_member(*declaration_, name));
    }
    positions_.emplace(name, children_.size());
    node = children_.emplace_back(Settings(*declaration)).node.get();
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
    const std::string_view example = setting.members.empty() ? "KEY" : setting.members.back().name;
    throw InputError(place, "{0} is {1}, not a value; set a key in it, such as {0}{2}.{3}", printable(key_),
                     is_entry_ ? "a table" : setting.expectation(), is_entry_list() ? ".NAME" : "", example);
  }
  if (!setting.is_list && values.size() != 1)
    throw InputError(place, "{} takes one value, not a list", printable(key_));
  for (std::string& value : values) {
    try {
      value = setting.type == SettingType::path ? absolute_path(value, folder) : setting.checked(value);
    } catch (const InputError& fault) {
      throw InputError(place, "{}: {}", printable(key_), fault.what());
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
