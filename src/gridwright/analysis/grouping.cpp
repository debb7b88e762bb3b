#include <algorithm>
#include <bit>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/job_columns.hpp>

namespace gridwright {
namespace {

template <class GroupOf>
Groups grouped(const JobTable& jobs, std::vector<std::string> labels, GroupOf group_of) {
  Groups groups{std::move(labels), std::vector<std::uint32_t>(jobs.size())};
  for (Row row = 0; row < jobs.size(); ++row) groups.of_row[row] = group_of(row);
  return groups;
}

Groups by_name(const JobTable& jobs, const NameColumn& column) {
  const Names& names = column.names();
  std::vector sorted = indices_below<NameId>(names.size());
  std::ranges::sort(sorted, natural_less, [&](NameId id) { return names[id]; });
  std::vector<std::string> labels;
  std::vector<std::uint32_t> position(names.size());
  for (const NameId id : sorted) {
    position[id] = labels.size();
    labels.emplace_back(names[id]);
  }
  return grouped(jobs, std::move(labels), [&](Row row) { return position[column.id(row)]; });
}

Groups by_size(const JobTable& jobs) {
  std::vector<std::string> labels{"1", "2"};
  for (std::int64_t most = 4; most <= std::int64_t{1} << 31; most *= 2)
    labels.push_back(fmt::format("{}-{}", most / 2 + 1, most));
  return grouped(jobs, std::move(labels), [&](Row row) {
    return std::bit_width(static_cast<std::uint32_t>(std::max(jobs.cores_held(row), 1) - 1));
  });
}

Groups by_state(const JobTable& jobs) {
  std::vector<std::string> labels;
  for (int state = 0; state <= static_cast<int>(JobState::rejected); ++state) {
    labels.emplace_back(to_string(static_cast<JobState>(state)));
  }
  return grouped(jobs, std::move(labels), [&](Row row) { return static_cast<std::uint32_t>(jobs.state[row]); });
}

}  // namespace

std::vector<std::string_view> grouping_keys() {
  return {"user", "group", "account", "queue", "qos", "cluster", "site", "state", "size"};
}

std::string grouping_key(std::string_view typed) {
  if (equal_ignoring_case(typed, "date")) return "day";
  const JobColumn* column = is_one_of(typed, "job size") ? nullptr : find_job_column(typed);
  return column != nullptr ? std::string(column->name) : to_lower(typed);
}

Groups group_jobs(const JobTable& jobs, std::string_view key) {
  const std::vector<std::string_view> keys = grouping_keys();
  if (!contains(keys, key)) throw InputError("cannot group by {}; {}", quote(key), suggest(key, keys));
  if (key == "size") return by_size(jobs);
  if (key == "state") return by_state(jobs);
  return by_name(jobs, jobs.*std::get<NameColumn JobTable::*>(find_job_column(key)->member));
}

}  // namespace gridwright
