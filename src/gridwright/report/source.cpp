#include <algorithm>
#include <filesystem>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/report/source.hpp>

namespace gridwright {

namespace fs = std::filesystem;

void Source::read_baseline() {
  std::string text = file("baseline.csv");
  if (text.empty() || !(summary["comparison"]["baseline"]["jobs"].number() > 0)) return;
  Input input(label + "/baseline.csv", std::move(text));
  baseline = read_result_jobs(input).jobs;
}

void Source::each_row(std::string_view name, std::string_view names,
                      const std::function<void(const Datum&)>& take) const {
  const std::string text = file(name);
  CsvRows rows(text, ',');
  if (!rows.next()) return;
  const std::vector<std::string> header(rows.cells().begin(), rows.cells().end());
  for (Datum record; rows.next(); take(record)) {
    if (rows.cells().size() != header.size()) {
      const std::size_t line = 1 + count_lines({text.data(), rows.position()});
      throw InputError(Place{fmt::format("{}/{}", label, name), line}, "this row is cut short or damaged");
    }
    for (std::size_t i = 0; i < header.size(); ++i) {
      const std::string_view cell = rows.cells()[i];
      record.set(header[i], is_one_of(header[i], names) ? Datum(unguarded_csv_text(cell))
                                                        : Datum(parse_number(cell).value_or(unknown<double>)));
    }
  }
}

Source source_in_folder(const std::string& folder) {
  finish_saving(folder);
  const fs::path root(folder);
  std::error_code missing;
  if (!fs::exists(root / "summary.json", missing))
    throw InputError(Place{folder}, "there is no result here; give a folder that --out wrote");
  Input summary((root / "summary.json").string());
  Source source{(fs::absolute(root) / "").lexically_normal().parent_path().filename().string(), read_json(summary)};
  const double format = source.summary["format_version"].number();
  if (!is_known(format)) throw InputError(Place{summary.name()}, "Gridwright did not write this");
  if (format > result_format_version) {
    throw InputError(Place{summary.name()}, "this has format {}, from a later Gridwright; this one reads up to {}",
                     format, result_format_version);
  }
  const auto has = [files = source.summary["files"]](std::string_view name) {
    return contains(files.items(), name, &Datum::text);
  };
  source.file = [root, has](std::string_view name) {
    return has(name) ? Input((root / name).string()).read_all() : std::string();
  };
  if (has("jobs.csv") && source.summary["jobs"].number() > 0) {
    Input jobs((root / "jobs.csv").string());
    source.jobs = read_result_jobs(jobs).jobs;
  }
  return source;
}

Source source_in_memory(Datum summary, JobTable jobs, std::vector<ResultFile> files) {
  const auto text_of = [files = std::move(files)](std::string_view name) {
    const auto file = std::ranges::find(files, name, &ResultFile::name);
    return file == files.end() ? std::string() : written_text(file->write);
  };
  return {"", std::move(summary), std::move(jobs), text_of};
}

}  // namespace gridwright
