#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include <gridwright/analysis/periods.hpp>
#include <gridwright/analysis/usage.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

constexpr std::string_view job_key = "job";
constexpr std::size_t most_overruns = 5;

double ratio(double part, double whole) { return whole > 0 ? part / whole : unknown<double>; }

template <auto Member>
double count_of(const Usage& usage) {
  return usage.*Member;
}

template <auto Member>
double seconds_of(const Usage& usage) {
  return to_seconds(usage.*Member);
}

constexpr auto figures = std::to_array<UsageFigure>({
    {"jobs", count_of<&Usage::jobs>},
    {"started", count_of<&Usage::started>},
    {"running", count_of<&Usage::running>},
    {"wall_seconds", seconds_of<&Usage::wall>},
    {"core_seconds", seconds_of<&Usage::core>},
    {"cpu_seconds",
     [](const Usage& u) { return u.with_cpu_time > 0 || u.started == 0 ? to_seconds(u.cpu) : unknown<double>; }},
    {"gpu_seconds", seconds_of<&Usage::gpu>},
    {"charged_seconds", seconds_of<&Usage::charged>},
    {"excess_seconds", seconds_of<&Usage::excess>},
    {"wasted_seconds", [](const Usage& u) { return u.measured_core > 0 ? to_seconds(u.wasted) : unknown<double>; }},
    {"efficiency", [](const Usage& u) { return ratio(to_seconds(u.measured_cpu), to_seconds(u.measured_core)); }},
    {"mean_wait", [](const Usage& u) { return ratio(u.total_wait, u.waits); }},
    {"limit_accuracy", [](const Usage& u) { return ratio(u.total_limit_share, u.limits); }},
    {"over_allocation", count_of<&Usage::over_allocation>},
});

constexpr std::uint64_t paired(std::uint32_t first, std::uint32_t second) {
  return std::uint64_t{first} << 32 | second;
}

bool is_waiting(const JobTable& jobs, Row row) {
  return jobs.state[row] == JobState::pending && !is_known(jobs.start[row]);
}

}  // namespace

std::span<const UsageFigure> usage_figures() { return figures; }

std::vector<std::string_view> usage_keys() {
  std::vector<std::string_view> keys = grouping_keys();
  keys.insert(keys.end(), period_names().begin(), period_names().end());
  keys.push_back(job_key);
  return keys;
}

class UsageReport::Builder {
 public:
  explicit Builder(UsageReport& report)
      : report_(report), jobs_(report.jobs_), query_(report.query_), lines_(report.lines_) {
    if (query_.rates != nullptr && !query_.rates->rates.empty()) pricer_.emplace(*query_.rates, jobs_);
  }

  void build() {
    read_keys();
    for (Row row = 0; row < jobs_.size(); ++row) {
      if (query_.selects && !query_.selects(row)) continue;
      const Meter meter(jobs_, row, query_.charge);
      if (!meter.touches(query_.window)) continue;
      if (is_waiting(jobs_, row)) {
        ++report_.waiting_;
      } else {
        add_run(row, meter);
      }
    }
    round_costs();
    keep_top();
    std::ranges::sort(lines_, [&](const UsageLine& a, const UsageLine& b) { return precedes(a, b); });
  }

 private:
  void read_keys() {
    const std::vector<std::string_view> known = usage_keys();
    std::vector<Period> periods;
    for (const std::string& key : query_.keys) {
      if (!contains(known, key)) throw InputError("cannot group by {}; {}", quote(key), suggest(key, known));
      const std::optional<Period> period = find_period(key);
      if (period) periods.push_back(*period);
      is_by_job_ |= key == job_key;
      report_.groups_.push_back(period || key == job_key ? Groups() : group_jobs(jobs_, key));
    }
    combinations_.resize(query_.keys.size());
    if (!periods.empty()) cut_periods(periods);
    if (report_.cuts_.empty()) report_.cuts_ = {Time::dawn(), Time::never()};
  }

  void cut_periods(std::span<const Period> periods) {
    if (!jobs_.origin) throw InputError("this log has no dates, so it cannot be grouped by the calendar");
    Window span{Time::never(), Time::dawn()};
    Seconds running = 0;
    for (Row row = 0; row < jobs_.size(); ++row) {
      const Meter meter(jobs_, row, query_.charge);
      if (!meter.touches(query_.window)) continue;
      span = {std::min(span.from, meter.start()), std::max(span.to, meter.end())};
      running += std::min(meter.end(), query_.window.to) - std::max(meter.start(), query_.window.from);
    }
    if (span.from > span.to) return;
    span = span.within(query_.window);
    const double origin = jobs_.origin.value_or(0);
    std::vector<Time>& cuts = report_.cuts_;
    for (const Period period : periods) {
      for (const double start :
           period_starts(period, origin + span.from.seconds(), origin + span.to.seconds(), query_.zone)) {
        cuts.emplace_back(start - origin);
      }
    }
    std::ranges::sort(cuts, std::less());
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    cuts.front() = std::min(cuts.front(), span.from);
    check_pieces(running / (cuts.back() - cuts.front()) * static_cast<double>(cuts.size() - 1));
  }

  /// Each period that a run crosses costs time, and may be a line.
  void check_pieces(double pieces) const {
    const double most_pieces = std::max(1e8, 100 * static_cast<double>(jobs_.size()));
    if (!(pieces > most_pieces)) return;
    throw InputError(
        "the calendar would cut the runs into {} pieces, and the most is {}; take a longer period, or narrow them "
        "with --from and --to",
        format_number(pieces), format_number(most_pieces));
  }

  /// A number for each combination of keys.
  std::uint32_t combination_of(Row row) {
    std::optional<std::uint32_t> combination;
    for (std::size_t key = 0; key < combinations_.size(); ++key) {
      if (report_.groups_[key].of_row.empty()) continue;
      const std::uint32_t group = report_.groups_[key].of_row[row];
      auto& numbers = combinations_[key];
      combination =
          combination ? numbers.try_emplace(paired(*combination, group), numbers.size()).first->second : group;
    }
    return combination.value_or(0);
  }

  void add_run(Row row, const Meter& meter) {
    const std::vector<Time>& cuts = report_.cuts_;
    const Usage whole = meter.usage_in(query_.window);
    report_.total_.usage += whole;
    if (whole.over_allocation > 0) note_overrun({whole, 0, row});
    const std::uint32_t combination = is_by_job_ ? 0 : combination_of(row);
    auto period = static_cast<std::uint32_t>(
        std::ranges::upper_bound(cuts, std::max(meter.start(), query_.window.from), std::less()) - cuts.begin() - 1);
    for (; period + 1 < cuts.size(); ++period) {
      const Window window = query_.window.within({cuts[period], cuts[period + 1]});
      if (!meter.touches(window)) break;
      const std::size_t line =
          is_by_job_ ? lines_.size() : positions_.try_emplace(paired(combination, period), lines_.size()).first->second;
      if (line == lines_.size()) lines_.push_back({.row = row, .period = period});
      lines_[line].usage += cuts.size() == 2 ? whole : meter.usage_in(window);
      if (!pricer_) continue;
      costs_.resize(lines_.size() - rounded_);
      costs_[line - rounded_] += pricer_->cost(row, meter, window);
    }
    // A run's own lines are complete, so the top few of millions need no memory for the rest.
    constexpr std::size_t batch = 4096;
    if (is_by_job_ && lines_.size() / 2 > std::max(query_.top, batch)) {
      round_costs();
      keep_top();
    }
  }

  void note_overrun(const UsageLine& run) {
    std::vector<UsageLine>& overruns = report_.overruns_;
    const auto above = [](const UsageLine& line) { return line.usage.cpu - line.usage.core; };
    overruns.insert(std::ranges::find_if(overruns, [&](const UsageLine& line) { return above(line) < above(run); }),
                    run);
    if (overruns.size() > most_overruns) overruns.pop_back();
  }

  void round_costs() {
    for (std::size_t i = 0; i < costs_.size(); ++i) {
      report_.total_.cost += lines_[rounded_ + i].cost = costs_[i].rounded(query_.rates->decimals);
    }
    costs_.clear();
  }

  void keep_top() {
    if (lines_.size() > query_.top) {
      const auto last = lines_.begin() + static_cast<std::ptrdiff_t>(query_.top);
      std::ranges::nth_element(lines_, last, [&](const UsageLine& a, const UsageLine& b) { return precedes(a, b); });
      UsageLine others = report_.others_.value_or(UsageLine());
      for (const UsageLine& line : std::span(last, lines_.end())) {
        others.usage += line.usage;
        others.cost += line.cost;
      }
      report_.others_ = others;
      lines_.resize(query_.top);
    }
    rounded_ = lines_.size();
  }

  [[nodiscard]] bool precedes(const UsageLine& a, const UsageLine& b) const {
    if (query_.rank) {
      const double first = known_or(query_.rank(a), -forever);
      const double second = known_or(query_.rank(b), -forever);
      if (first != second) return first > second;
    }
    for (std::size_t key = 0; key < query_.keys.size(); ++key) {
      const auto position = [&](const UsageLine& line) {
        const std::vector<std::uint32_t>& of_row = report_.groups_[key].of_row;
        return !of_row.empty() ? of_row[line.row] : query_.keys[key] == job_key ? line.row : line.period;
      };
      if (position(a) != position(b)) return position(a) < position(b);
    }
    return false;
  }

  UsageReport& report_;
  const JobTable& jobs_;
  const UsageQuery& query_;
  std::vector<UsageLine>& lines_;
  std::optional<Pricer> pricer_;
  bool is_by_job_ = false;
  std::vector<std::unordered_map<std::uint64_t, std::uint32_t>> combinations_;  ///< Of the keys up to each.
  std::unordered_map<std::uint64_t, std::size_t> positions_;
  std::size_t rounded_ = 0;  ///< Lines whose cost is final.
  std::vector<Cost> costs_;  ///< Of the lines after those.
};

UsageReport::UsageReport(const JobTable& jobs, const UsageQuery& query) : jobs_(jobs), query_(query) {
  Builder(*this).build();
}

std::string UsageReport::label(const UsageLine& line, std::size_t key) const {
  if (const std::optional<Period> period = find_period(query_.keys[key])) {
    return period_label(*period, jobs_.origin.value_or(0) + cuts_[line.period].seconds(), query_.zone);
  }
  if (query_.keys[key] != job_key) return groups_[key].labels[groups_[key].of_row[line.row]];
  return jobs_.id[line.row].empty() ? std::to_string(line.row + 1) : std::string(jobs_.id[line.row]);
}

}  // namespace gridwright
