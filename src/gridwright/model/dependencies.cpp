#include <algorithm>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/dependencies.hpp>

namespace gridwright {
namespace {

std::vector<std::string_view> words_of(const JobTable& jobs, Row row) { return split(jobs.after[row], " ,;:"); }

}  // namespace

Dependencies::Dependencies(const JobTable& jobs, std::vector<std::string>& notices) {
  if (jobs.after.empty()) return;
  Names wanted;
  for (Row row = 0; row < jobs.after.size(); ++row) {
    for (const std::string_view word : words_of(jobs, row)) wanted.intern(word);
  }
  target_count_ = wanted.size();
  std::vector<bool> has_rows(wanted.size());
  for (Row row = 0; row < jobs.size(); ++row) {
    const std::string_view id = jobs.id[row];
    const std::string_view array = id.substr(0, id.find_first_of("_["));
    targets_.push_back({wanted.find(id).value_or(0), array == id ? 0 : wanted.find(array).value_or(0)});
    for (const Target target : targets_.back()) has_rows[target] = true;
  }
  std::size_t missing = 0;
  std::string first_missing;
  for (Row row = 0; row < jobs.after.size(); ++row) {
    bool needs_success = false;
    for (const std::string_view word : words_of(jobs, row)) {
      if (is_one_of(word, "after afterany afterok")) {
        needs_success = equal_ignoring_case(word, "afterok");
        continue;
      }
      if (const Target target = wanted.intern(word); has_rows[target]) {
        links_.push_back({target, row, needs_success});
      } else if (missing++ == 0) {
        first_missing = fmt::format("{} of job {}", quote(word), quote(jobs.id[row]));
      }
    }
  }
  std::ranges::stable_sort(links_, {}, &Link::before);
  if (missing == 0) return;
  notices.push_back(fmt::format("{} in the 'after' column matched no job and held nothing back, the first being {}",
                                format_count(missing, "id"), first_missing));
}

std::span<const Dependencies::Link> Dependencies::links_from(Target before) const {
  const auto found = std::ranges::equal_range(links_, before, {}, &Link::before);
  return {found.begin(), found.end()};
}

}  // namespace gridwright
