#include <algorithm>

#include <gridwright/core/scope.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {

const std::string& Scope::name() const { return table_->name(); }

bool Scope::has_own(std::string_view name) const {
  if (table_->declaration().member(name) == nullptr) throw std::logic_error(fmt::format("{} is not declared", name));
  const Settings* found = table_->find(name);
  return found != nullptr && found->is_given_;
}

bool Scope::has(std::string_view name) const {
  return has_own(name) || (outer_ != nullptr && Scope(*outer_).has_own(name));
}

Settings& Scope::node(std::string_view name) const {
  return (has_own(name) || outer_ == nullptr ? table_ : outer_)->child(name, {});
}

const Settings& Scope::read(std::string_view name) const {
  Settings& setting = node(name);
  const Setting& declaration = setting.declaration();
  if (!setting.is_given_ && setting.values_.empty() && !declaration.fallback.empty()) {
    for (const std::string_view item : split(declaration.fallback, declaration.is_list ? "," : "")) {
      setting.values_.emplace_back(item);
    }
  }
  if (setting.values_.empty() && !declaration.is_list) {
    throw InputError(table_->place(), "{} is missing; give {}", printable(setting.key()), declaration.expectation());
  }
  setting.was_read_ = true;
  return setting;
}

double Scope::number(std::string_view name) const {
  const Settings& setting = read(name);
  return setting.declaration().to_number(setting.values().front());
}

double Scope::number_or(std::string_view name, double otherwise) const { return has(name) ? number(name) : otherwise; }

const std::string& Scope::text(std::string_view name) const { return read(name).values().front(); }

std::string Scope::text_or(std::string_view name, std::string_view otherwise) const {
  return has(name) ? text(name) : std::string(otherwise);
}

const std::vector<std::string>& Scope::list(std::string_view name) const { return read(name).values(); }

std::vector<double> Scope::numbers(std::string_view name) const {
  const Settings& setting = read(name);
  std::vector<double> all;
  all.reserve(setting.values().size());
  for (const std::string& value : setting.values()) all.push_back(setting.declaration().to_number(value));
  return all;
}

std::size_t Scope::choice_index(std::string_view name) const {
  const Settings& setting = read(name);
  const std::vector<std::string_view>& choices = setting.declaration().choices;
  return std::ranges::find(choices, setting.values().front()) - choices.begin();
}

const std::any* Scope::supplied(std::string_view name) const {
  if (!has(name)) return nullptr;
  const Settings& setting = node(name);
  for (const Supplied& each : setting.declaration().supplied) {
    if (setting.values().size() == 1 && setting.values().front() == each.value) return &each.meaning;
  }
  return nullptr;
}

Scope Scope::table(std::string_view name) const {
  Scope inner(table_->child(name, {}));
  if (outer_ != nullptr) inner.outer_ = &outer_->child(name, {});
  return inner;
}

std::vector<Scope> Scope::entries(std::string_view name) const {
  std::vector<Scope> scopes;
  for (const Settings::Child& entry : node(name).children_) {
    entry.node->was_read_ = true;
    scopes.emplace_back(*entry.node);
  }
  return scopes;
}

std::vector<const Settings*> Scope::open_values(std::string_view name) const {
  std::vector<const Settings*> values;
  const auto collect = [&values](const auto& self, Settings& setting) -> void {
    setting.was_read_ = true;
    if (!setting.values_.empty()) values.push_back(&setting);
    for (const Settings::Child& each : setting.children_) self(self, *each.node);
  };
  collect(collect, node(name));
  return values;
}

Scope Scope::inheriting(const Scope& outer) const {
  Scope merged = *this;
  merged.outer_ = outer.table_;
  return merged;
}

InputError Scope::error(std::string_view name, std::string_view cause) const {
  const Settings& setting = node(name);
  const Place& place = setting.is_given_ ? setting.place() : table_->place();
  if (place.source == "--" + setting.name()) return {place, "{}", cause};
  return {place, "{}: {}", printable(setting.key()), cause};
}

}  // namespace gridwright
