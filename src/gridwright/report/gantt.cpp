#include <algorithm>

#include <gridwright/analysis/core_ranges.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_runs = 30'000;
constexpr std::size_t most_bands = 40;
constexpr std::size_t longest_detail = 60;

/// At most `most` of the runs, those with most core-seconds. `all` becomes how many there are.
std::vector<Row> largest_runs(const JobTable& jobs, std::size_t most, std::size_t& all) {
  std::vector<std::pair<double, Row>> sizes;
  for (Row row = 0; row < jobs.size(); ++row) {
    if (jobs.end[row] >= jobs.start[row])
      sizes.emplace_back((jobs.start[row] - jobs.end[row]) * jobs.cores_held(row), row);
  }
  all = sizes.size();
  const auto last = sizes.begin() + static_cast<std::ptrdiff_t>(std::min(most, all));
  std::ranges::nth_element(sizes, last);
  std::vector<Row> rows;
  std::transform(sizes.begin(), last, std::back_inserter(rows), [](const auto& size) { return size.second; });
  std::ranges::sort(rows);
  return rows;
}

Datum detail(std::string_view text) {
  if (text.empty()) return {};
  return text.size() > longest_detail ? std::string(text.substr(0, longest_detail)) + "…" : std::string(text);
}

double in_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

void add_run(Block& chart, const JobTable& jobs, Row row, const std::string& ranges, const NameColumn& colors) {
  chart.row({ranges, detail(colors[row]), in_milliseconds(jobs.start[row].seconds()),
             in_milliseconds(jobs.end[row].seconds()),
             jobs.id.empty() ? fmt::format("job {}", row + 1) : detail(jobs.id[row]), detail(jobs.name[row]),
             jobs.cores_held(row), rounded(jobs.start[row] - jobs.ready(row)), jobs.limit[row],
             detail(jobs.account[row]), detail(jobs.queue[row]), detail(jobs.hosts[row]),
             jobs.state[row] == JobState::completed ? Datum() : detail(to_string(jobs.state[row]))});
}

Block gantt_of(const Source& source, std::size_t most) {
  const JobTable& jobs = source.jobs;
  const bool has_users = jobs.user.names().size() > 2 || jobs.site.empty();
  Block chart("gantt", "Every job on its cores");
  chart.column("Core numbers", Unit::text).column(has_users ? "User" : "Site", Unit::text);
  chart.column("Start", Unit::time).column("End", Unit::time).column("Job", Unit::text).column("Name", Unit::text);
  chart.column("Cores", Unit::count).column("Wait", Unit::duration).column("Limit", Unit::duration);
  chart.column("Account", Unit::text)
      .column("Queue", Unit::text)
      .column("Hosts", Unit::text)
      .column("State", Unit::text);

  std::size_t all = 0;
  const std::vector<Row> rows = largest_runs(jobs, most, all);
  const std::size_t sites = jobs.site.names().size();
  const bool has_bands = sites > 2 && sites <= most_bands;
  std::vector<std::vector<Row>> by_site(has_bands ? sites : 1);
  for (const Row row : rows) by_site[has_bands ? jobs.site.id(row) : 0].push_back(row);
  std::erase_if(by_site, [](const std::vector<Row>& here) { return here.empty(); });
  std::ranges::sort(by_site, natural_less, [&](const std::vector<Row>& here) { return jobs.site[here.front()]; });
  Datum bands = Datum::list();
  std::int64_t first = 0;
  for (const std::vector<Row>& here : by_site) {
    const auto cores = static_cast<std::int64_t>(has_bands ? 0 : known_or(source.summary["cores"].number(), 0));
    const CoreRanges ranges = assign_core_ranges(jobs, here, cores, first);
    if (has_bands) bands.push_back(Datum().set("name", jobs.site[here.front()]).set("from", first));
    for (std::size_t i = 0; i < here.size(); ++i)
      add_run(chart, jobs, here[i], ranges.of_run[i], has_users ? jobs.user : jobs.site);
    first = ranges.end;
  }
  chart.with("wide").with("bands", bands).with("axis", has_bands ? "Cores held, by site" : "Cores");
  chart.note(
      "Drag the bar below, or hold Ctrl and scroll, to move and zoom; small jobs appear as you zoom in. Point at a job "
      "for its details.");
  if (rows.size() < all) {
    chart.note(fmt::format("Only the {} largest of {} are in this file; jobs.csv has them all.",
                           format_number(static_cast<double>(rows.size())), format_count(all, "run")));
  }
  return chart;
}

}  // namespace

void add_gantt(Page& page, std::span<const Source> sources) {
  page.section("Schedule");
  if (sources.size() == 1) return page.add(gantt_of(sources.front(), most_runs));
  Picker runs;
  std::vector<std::string> left_out;
  for (const Source& source : sources) {
    // The page has one clock, which is the first run's.
    if (source.summary["origin"].number() - sources.front().summary["origin"].number() != 0 &&
        !source.summary["origin"].is_null()) {
      left_out.push_back(source.label);
      continue;
    }
    std::vector<Block> chart{gantt_of(source, most_runs / sources.size())};
    if (!chart.front().is_empty()) runs.add(source.label, std::move(chart));
  }
  page.add(runs.take(
      "Run", left_out.empty() ? "" : "Left out, as their clocks begin elsewhere: " + join(left_out, ", ") + "."));
}

}  // namespace gridwright
