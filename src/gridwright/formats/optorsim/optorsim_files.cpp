#include <algorithm>
#include <cmath>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/optorsim/optorsim_files.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

using Words = std::vector<std::string_view>;

struct NumberRow {
  Place place;
  std::vector<double> numbers;

  /// Whether it is whole if it has the count of storage elements at this position.
  [[nodiscard]] bool fits(std::size_t position, std::size_t sites) const {
    return numbers.size() > position + sites &&
           numbers[position] == static_cast<double>(numbers.size() - position - 1 - sites);
  }
};

class JobFileReader {
 public:
  explicit JobFileReader(const std::vector<OptorSite>& sites) : sites_(sites) {}

  void read_line(std::string_view line, const Place& place) {
    constexpr std::string_view opening = "\\begin{";
    constexpr std::string_view blocks =
        "filetable jobtable cescheduletable jobselectionprobability jobexecutiontime filesetfraction";
    if (line.starts_with("\\end")) return block_.clear();
    if (line.starts_with(opening)) {
      line.remove_prefix(opening.size());
      block_ = to_lower(trim(take_until(line, '}')));
      if (is_one_of(block_, blocks)) return;
      throw InputError(place, "unknown block {}; {}", quote(block_), suggest(block_, split(blocks, " ")));
    }
    if (block_.empty()) throw InputError(place, "{} stands outside of any \\begin{{...}} block", quote(line));
    const Words words = split(line, " \t");
    if (block_ == "filetable") return add_file(words, place);
    if (block_ == "jobtable") return add_job(words, place);
    later_.push_back({block_, std::string(line), place});
  }

  OptorJobs finish() {
    for (const auto& [block, line, place] : later_) describe_jobs(block, split(line, " \t"), place);
    return std::move(found_);
  }

 private:
  /// A line about jobs, which may stand before their table.
  struct Line {
    std::string block;
    std::string text;
    Place place;
  };

  static void expect(const Words& words, std::size_t count, std::string_view form, const Place& place) {
    if (words.size() != count) throw InputError(place, "{} should be {}", quote(join(words, " ")), form);
  }

  static void add_name(Names& names, std::string_view name, const Place& place) {
    if (names.find(name)) throw InputError(place, "{} stands twice", quote(name));
    names.intern(name);
  }

  void add_file(const Words& words, const Place& place) {
    expect(words, 3, "a file's name, its size in MB and its index", place);
    add_name(file_names_, words[0], place);
    found_.files.push_back(
        {place, std::string(words[0]), read_amount(words[1], "size", place), read_amount(words[2], "index", place)});
  }

  void add_job(const Words& words, const Place& place) {
    if (words.size() < 2) throw InputError(place, "the job {} lists no files", quote(words[0]));
    add_name(job_names_, words[0], place);
    found_.jobs.push_back({place, std::string(words[0]), {words.begin() + 1, words.end()}});
  }

  OptorJob& job_named(std::string_view name, const Place& place) {
    if (const NameId id = job_names_.find(name).value_or(0)) return found_.jobs[id - 1];
    throw InputError(place, "the jobtable has no job {}; {}", quote(name), suggest(name, job_names_.all()));
  }

  void describe_jobs(std::string_view block, const Words& words, const Place& place) {
    if (block == "cescheduletable") {
      const std::int64_t site = parse_integer(words[0]).value_or(-1);
      if (site < 0 || site >= std::ssize(sites_)) throw InputError(place, "the grid has no site {}", quote(words[0]));
      for (const std::string_view name : std::span(words).subspan(1)) {
        OptorJob& job = job_named(name, place);
        if (sites_[site].speed > 0) job.sites.push_back(site);
      }
      return;
    }
    OptorJob& job = job_named(words[0], place);
    if (block == "jobexecutiontime") {
      expect(words, 3, "a job, its latency and its factor", place);
      job.latency = read_amount(words[1], "latency", place);
      job.factor = read_amount(words[2], "factor", place);
      return;
    }
    expect(words, 2, "a job and a number", place);
    (block == "filesetfraction" ? job.fraction.emplace() : job.probability) = read_amount(words[1], "number", place);
  }

  const std::vector<OptorSite>& sites_;
  std::string block_;
  std::vector<Line> later_;
  Names file_names_;
  Names job_names_;
  OptorJobs found_;
};

}  // namespace

void for_each_line(Input& input, const std::function<void(std::string_view, const Place&)>& on_line) {
  const std::string text = with_plain_blanks(input.read_all(std::size_t{256} << 20));
  Place place{input.name()};
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    ++place.line;
    if (line = trim(take_until(line, '#')); !line.empty()) on_line(line, place);
  }
}

double read_amount(std::string_view text, std::string_view what, const Place& place) {
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number > 1e15)
    throw InputError(place, "the {} {} is not a number from 0 to 1e15", what, quote(text));
  return number;
}

std::vector<OptorSite> read_optor_grid(Input& input) {
  std::vector<NumberRow> rows;
  for_each_line(input, [&](std::string_view line, const Place& place) {
    NumberRow& row = rows.emplace_back(NumberRow{place});
    for (const std::string_view word : split(line, " \t")) row.numbers.push_back(read_amount(word, "entry", place));
  });
  if (rows.empty()) throw InputError(Place{input.name()}, "there are no sites in this grid file");
  const auto fitting = [&](std::size_t position) {
    return std::ranges::count_if(rows, [&](const NumberRow& row) { return row.fits(position, rows.size()); });
  };
  // Older files have no column for the worker nodes' capacity.
  const std::size_t position = fitting(1) > fitting(2) ? 1 : 2;
  std::vector<OptorSite> sites;
  for (const NumberRow& row : rows) {
    if (!row.fits(position, rows.size())) {
      throw InputError(
          row.place,
          "this row has {} numbers; it needs the worker nodes, {}the count of storage elements, the size of "
          "each, and a bandwidth to each of the {} sites",
          row.numbers.size(), position == 2 ? "their capacity, " : "", rows.size());
    }
    const auto bandwidths = row.numbers.end() - std::ssize(rows);
    OptorSite site{
        row.place, row.numbers[0] * (position == 2 ? row.numbers[1] : 1), {}, {bandwidths, row.numbers.end()}};
    if (row.numbers[0] > 0 && site.speed == 0) throw InputError(row.place, "these worker nodes have a capacity of 0");
    for (auto size = bandwidths - static_cast<std::ptrdiff_t>(row.numbers[position]); size != bandwidths; ++size) {
      site.megabytes = site.megabytes.value_or(0) + *size;
    }
    for (std::size_t other = 0; other < sites.size(); ++other) {
      // Published grids have links that stand in only one of their two rows.
      double& here = site.megabits[other];
      double& there = sites[other].megabits[sites.size()];
      if (here == 0 || there == 0) here = there = here + there;
      if (here == there) continue;
      throw InputError(row.place, "the link to site {} has {} Mbit/s here, but {} in that site's row; make them equal",
                       other, here, there);
    }
    sites.push_back(std::move(site));
  }
  return sites;
}

OptorJobs read_optor_jobs(Input& input, const std::vector<OptorSite>& sites) {
  JobFileReader reader(sites);
  for_each_line(input, [&](std::string_view line, const Place& place) { reader.read_line(line, place); });
  OptorJobs found = reader.finish();
  const auto is_submitted = [](const OptorJob& job) { return job.fraction && job.probability > 0; };
  if (std::ranges::none_of(found.jobs, is_submitted)) {
    throw InputError(Place{input.name()}, "no job is in all of jobtable, jobselectionprobability and filesetfraction");
  }
  for (const OptorJob& job : found.jobs) {
    if (!is_submitted(job) || !job.sites.empty()) continue;
    throw InputError(job.place, "no site with worker nodes accepts {}; add it to the cescheduletable", quote(job.name));
  }
  return found;
}

std::vector<std::vector<OptorBackground>> read_optor_backgrounds(Input& input, std::size_t sites) {
  std::vector<std::vector<OptorBackground>> rows;
  for_each_line(input, [&](std::string_view line, const Place& place) {
    std::vector<OptorBackground>& row = rows.emplace_back();
    for (const std::string_view cell : split(line, " \t")) {
      std::string_view rest = cell;
      const std::string_view file = take_until(rest, ',');
      const double hours = parse_number(rest).value_or(forever);
      if (std::abs(hours) > 24)
        throw InputError(place, "{} should be a file, a comma and an offset in hours", quote(cell));
      row.push_back({place, std::string(file), hours});
    }
    if (row.size() != sites)
      throw InputError(place, "this row has {} entries, and the grid {} sites", row.size(), sites);
  });
  if (rows.size() != sites) throw InputError(Place{input.name()}, "there are {} rows for {} sites", rows.size(), sites);
  return rows;
}

std::vector<double> read_optor_shares(Input& input) {
  constexpr std::size_t half_hours = 48;
  std::vector<double> shares;
  for_each_line(input, [&](std::string_view line, const Place& place) {
    if (line.starts_with('\\')) return;
    const Words cells = split(line, ",");
    if (cells.size() != 3) throw InputError(place, "{} should be an hour, a mean and a deviation", quote(line));
    shares.push_back(std::min(read_amount(cells[1], "mean", place), 1.0));
  });
  if (shares.size() < half_hours) {
    throw InputError(Place{input.name()}, "there are {}, not one for each half hour",
                     format_count(shares.size(), "row"));
  }
  shares.resize(half_hours);
  return shares;
}

}  // namespace gridwright
