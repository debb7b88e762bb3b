#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/dependencies.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_links = 200'000'000;

/// The rows of each id that some job depends on.
class WantedIds {
 public:
  explicit WantedIds(const JobTable& jobs) {
    for (Row row = 0; row < jobs.after.size(); ++row) {
      for (const std::string_view word : words_of(jobs, row)) ids_.intern(word);
    }
    rows_.resize(ids_.size());
    for (Row row = 0; row < jobs.size(); ++row) {
      const std::string_view id = jobs.id[row];
      const std::string_view array = id.substr(0, id.find_first_of("_["));
      rows_[ids_.find(id).value_or(0)].push_back(row);
      if (array != id) rows_[ids_.find(array).value_or(0)].push_back(row);
    }
  }

  static std::vector<std::string_view> words_of(const JobTable& jobs, Row row) {
    return split(jobs.after[row], " ,;:");
  }
  [[nodiscard]] const std::vector<Row>& rows_of(std::string_view id) const { return rows_[ids_.find(id).value_or(0)]; }

 private:
  Names ids_;
  std::vector<std::vector<Row>> rows_;
};

}  // namespace

Dependencies::Dependencies(const JobTable& jobs, std::vector<std::string>& notices) {
  if (jobs.after.empty()) return;
  const WantedIds wanted(jobs);
  std::size_t missing = 0;
  std::string first_missing;
  for (Row row = 0; row < jobs.after.size(); ++row) {
    bool needs_success = false;
    for (const std::string_view word : WantedIds::words_of(jobs, row)) {
      if (is_one_of(word, "after afterany afterok")) {
        needs_success = equal_ignoring_case(word, "afterok");
        continue;
      }
      const std::vector<Row>& rows = wanted.rows_of(word);
      if (rows.empty() && missing++ == 0) first_missing = fmt::format("{} of job {}", quote(word), quote(jobs.id[row]));
      if (links_.size() + rows.size() > most_links)
        throw InputError("more than {}", format_count(most_links, "dependency link"));
      for (const Row before : rows) links_.push_back({before, row, needs_success});
    }
  }
  std::ranges::stable_sort(links_, {}, &Link::before);
  if (missing == 0) return;
  notices.push_back(fmt::format("{} in the 'after' column matched no job and held nothing back, the first being {}",
                                format_count(missing, "id"), first_missing));
}

std::span<const Dependencies::Link> Dependencies::links_from(Row before) const {
  const auto found = std::ranges::equal_range(links_, before, {}, &Link::before);
  return {found.begin(), found.end()};
}

}  // namespace gridwright
