#include <algorithm>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/report/pseudonyms.hpp>

namespace gridwright {
namespace {

constexpr std::string_view private_kinds = "user group account job id";

/// These are about single jobs and files.
constexpr std::string_view dropped_keys = "stuck notices error names changes";

/// These are Gridwright's own words, whatever users are called.
constexpr std::string_view own_keys =
    "zone policy verdict command method kind metric metrics model item target minimized by syntax varied scheduler";

bool is_in_word(char letter) { return is_letter(letter) || is_digit(letter); }

}  // namespace

void Pseudonyms::learn(std::string_view kind, std::string_view name) {
  Replacements& known = by_kind_[std::string(kind)];
  if (name.empty() || known.contains(name)) return;
  const std::string pseudonym = fmt::format("{} {}", kind, known.size() + 1);
  known.emplace(name, pseudonym);
  if (std::ranges::all_of(name, is_digit) || !is_one_of(kind, "user group account")) return;
  words_.emplace(to_lower(name), pseudonym);
  longest_ = std::max(longest_, name.size());
}

void Pseudonyms::learn(const JobTable& jobs) {
  for (const std::string_view name : jobs.user.names().all()) learn("user", name);
  for (const std::string_view name : jobs.account.names().all()) learn("account", name);
  for (const std::string_view name : jobs.group.names().all()) learn("group", name);
}

void Pseudonyms::learn(const Datum& datum) {
  for (std::size_t i = 0; i < datum.items().size(); ++i) {
    const Datum& item = datum.items()[i];
    const bool is_name = !datum.keys().empty() && item.kind() == Datum::Kind::text;
    is_name&& is_one_of(datum.keys()[i], private_kinds) ? learn(datum.keys()[i], item.text()) : learn(item);
  }
}

std::string Pseudonyms::hide_in(std::string_view text) const {
  const std::string lower = to_lower(text);
  const auto is_boundary = [&](std::size_t at) {
    return at == 0 || at == text.size() || !is_in_word(text[at - 1]) || !is_in_word(text[at]);
  };
  std::string hidden;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t length = is_boundary(at) ? std::min(longest_, text.size() - at) : 0;
    const auto word = [&] { return words_.find(std::string_view(lower).substr(at, length)); };
    while (length > 0 && !(is_boundary(at + length) && word() != words_.end())) --length;
    length > 0 ? hidden += word()->second : hidden += text[at];
    at += std::max<std::size_t>(length, 1);
  }
  return hidden;
}

std::string Pseudonyms::hide_name(std::string_view key, std::string_view name) const {
  const auto kind = by_kind_.find(key);
  return kind == by_kind_.end() || name.empty() ? hide_in(name) : kind->second.at(std::string(name));
}

Datum Pseudonyms::hide(std::string_view key, const Datum& datum) const {
  if (is_one_of(key, dropped_keys)) return datum.kind() == Datum::Kind::text ? "(hidden)" : Datum();
  if (is_one_of(key, own_keys)) return datum;
  if (datum.kind() == Datum::Kind::text) return hide_name(key, datum.text());
  if (datum.items().empty()) return datum;
  Datum hidden;
  for (std::size_t i = 0; i < datum.items().size(); ++i) {
    const Datum& item = datum.items()[i];
    datum.keys().empty() ? hidden.push_back(hide("", item)) : hidden.set(datum.keys()[i], hide(datum.keys()[i], item));
  }
  return hidden;
}

JobTable Pseudonyms::hide(JobTable jobs) const {
  const auto rename = [&](std::string_view key, NameColumn& column) {
    NameColumn renamed;
    std::vector<NameId> ids{0};
    for (const std::string_view name : column.names().all()) ids.push_back(renamed.intern(hide_name(key, name)));
    for (Row row = 0; row < column.size(); ++row) renamed.set_id(row, ids[column.id(row)]);
    column = std::move(renamed);
  };
  rename("user", jobs.user);
  rename("account", jobs.account);
  rename("group", jobs.group);
  for (NameColumn* column : {&jobs.queue, &jobs.qos, &jobs.site, &jobs.cluster}) rename("", *column);
  jobs.id = jobs.name = jobs.hosts = {};
  return jobs;
}

}  // namespace gridwright
