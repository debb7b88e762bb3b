#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/slurm/records.hpp>

namespace gridwright::slurm {
namespace {

std::string key_of(Kind kind, std::string_view name, std::string_view account, std::string_view partition) {
  std::string key(1, static_cast<char>(kind));
  for (const std::string_view part : {name, account, partition}) key.append(part).append(1, '\n');
  return key;
}

}  // namespace

std::vector<Entry*> Record::take_all(std::string_view keys) const {
  std::vector<Entry*> found;
  for (Entry* entry : entries) {
    if (!is_one_of(entry->key, keys)) continue;
    if (entry->effect == Effect::unknown) entry->effect = Effect::modelled;
    found.push_back(entry);
  }
  return found;
}

Entry* Record::take(std::string_view keys) const {
  const std::vector<Entry*> found = take_all(keys);
  return found.empty() ? nullptr : found.back();
}

Entry* Record::find(std::string_view keys) const {
  const auto last = std::find_if(entries.rbegin(), entries.rend(),
                                 [keys](const Entry* entry) { return is_one_of(entry->key, keys); });
  return last == entries.rend() ? nullptr : *last;
}

void Record::judge(std::string_view keys, Effect verdict, const std::string& why) const {
  for (Entry* entry : take_all(keys)) entry->judge(verdict, why);
}

Record& Records::defaults(Kind kind) { return defaults_.try_emplace(kind, Record{kind, "DEFAULT"}).first->second; }

Record& Records::add(Kind kind, std::string_view name, const Place& place) {
  return records_[kind].emplace_back(
      Record{.kind = kind, .name = std::string(name), .place = place, .entries = defaults(kind).entries});
}

Record& Records::named(Kind kind, std::string_view name, const Place& place, std::string_view account,
                       std::string_view partition) {
  Record*& record = by_name_[key_of(kind, name, kind == Kind::user ? account : "", partition)];
  if (record == nullptr) {
    record = &add(kind, name, place);
    record->account = account;
    record->partition = partition;
  }
  return *record;
}

bool Records::has(Kind kind, std::string_view name, std::string_view account, std::string_view partition) const {
  return by_name_.contains(key_of(kind, name, account, partition));
}

void Records::set(Record& record, std::string_view key, std::string_view value, const Place& place) {
  if (record.kind != Kind::global || !equal_ignoring_case(key, to_string(Kind::parameters))) {
    record.entries.push_back(
        &entries_.emplace_back(Entry{record.kind, record.name, std::string(key), std::string(value), place}));
    return;
  }
  std::erase_if(parameters.entries, [](Entry* earlier) {
    if (!earlier->is_override()) earlier->judge(Effect::irrelevant, "a later SchedulerParameters replaces it");
    return !earlier->is_override();
  });
  for (std::string_view item : split(value, ", ")) {
    const std::string_view name = take_until(item, '=');
    set(parameters, name, item, place);
  }
}

void Records::add_override(const Override& setting) {
  const Place place{setting.place.line == 0 ? setting.place.source
                                            : fmt::format("{}:{}", setting.place.source, setting.place.line)};
  std::string_view rest = setting.key;
  const std::string_view first = take_until(rest, '.');
  if (rest.empty()) return set(global, first, setting.value, place);
  if (equal_ignoring_case(first, to_string(Kind::parameters))) return set(parameters, rest, setting.value, place);

  std::vector<std::string_view> words{to_string(Kind::parameters)};
  for (const Kind kind : {Kind::node, Kind::partition, Kind::qos, Kind::account, Kind::user, Kind::reservation}) {
    words.push_back(to_string(kind));
    if (!equal_ignoring_case(first, words.back())) continue;
    const std::size_t dot = rest.rfind('.');
    if (dot == std::string_view::npos)
      throw InputError(place, "config.{}: write config.{}.NAME.KEY", printable(setting.key), words.back());
    std::deque<Record>& changed = overrides_[kind];
    auto record = std::ranges::find(changed, rest.substr(0, dot), &Record::name);
    if (record == changed.end()) record = changed.insert(record, Record{kind, std::string(rest.substr(0, dot)), place});
    return set(*record, rest.substr(dot + 1), setting.value, place);
  }
  throw InputError(place, "config.{}: Slurm has no {}; {}", printable(setting.key), quote(first),
                   suggest(first, words));
}

void Records::apply_overrides(Kind kind, std::string_view founding) {
  std::deque<Record>& records = all(kind);
  for (const Record& change : overrides_[kind]) {
    if (change.name == "ALL" || contains(records, change.name, &Record::name)) continue;
    if (founding == "*" || change.find(founding) != nullptr) {
      named(kind, change.name, change.place);
      continue;
    }
    std::vector<std::string_view> names;
    names.reserve(records.size());
    for (const Record& record : records) names.emplace_back(record.name);
    throw InputError(change.place, "config.{}: there is no {} {}{}; {}", printable(change.entries.front()->name()),
                     to_string(kind), quote(change.name),
                     founding.empty() ? "" : fmt::format(", and a new one needs {}", founding),
                     suggest(change.name, names));
  }
  // What is set for one name outranks what is set for all.
  for (const bool is_for_all : {true, false}) {
    for (const Record& change : overrides_[kind]) {
      if ((change.name == "ALL") != is_for_all) continue;
      for (Record& record : records) {
        if (is_for_all || record.name == change.name) append_all(record.entries, change.entries);
      }
    }
  }
}

}  // namespace gridwright::slurm
