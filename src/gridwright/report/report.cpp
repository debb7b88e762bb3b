#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/report/pseudonyms.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

void anonymize(std::vector<Source>& sources) {
  const auto names = std::make_shared<Pseudonyms>();
  for (const Source& source : sources) {
    names->learn(source.jobs);
    names->learn(source.baseline);
    names->learn(source.summary);
  }
  for (std::size_t run = 0; run < sources.size(); ++run) {
    Source& source = sources[run];
    source.label = fmt::format("run {}", run + 1);
    source.jobs = names->hide(std::move(source.jobs));
    source.baseline = names->hide(std::move(source.baseline));
    source.summary = names->hide(source.summary);
    source.shown = [names](std::string_view text) { return names->hide_in(text); };
  }
}

/// Folders of the same name may come from different places.
void tell_labels_apart(std::vector<Source>& sources) {
  for (std::size_t run = sources.size(); run-- > 0;) {
    if (std::ranges::count(sources, sources[run].label, &Source::label) > 1)
      sources[run].label += fmt::format(" ({})", run + 1);
  }
}

void describe(Page& page, std::span<const Source> sources, bool is_anonymous) {
  const auto is_of_jobs = [](const Source& source) { return !source.summary["lost_jobs"].is_null(); };
  const auto other = std::ranges::find_if_not(sources, is_of_jobs);
  if (other == sources.end()) return describe_simulations(page, sources);
  const auto is_of_volumes = [](const Source& source) { return source.summary["model"].text() == "volumes"; };
  if (std::ranges::all_of(sources, is_of_volumes)) return describe_volumes(page, sources);
  if (sources.size() > 1) {
    throw InputError("only simulations go side by side, all of jobs or all of volumes; report on {} alone",
                     quote(other->label));
  }
  const Datum& summary = other->summary;
  if (summary["kind"].text() == "sweep") return describe_sweep(page, summary, is_anonymous);
  if (summary["kind"].text() == "tune") return describe_tuning(page, summary, is_anonymous);
  if (!summary["assignment"].is_null()) return describe_placement(page, summary);
  throw InputError(Place{other->label}, "this is no kind of result that has a report");
}

void check_count(std::size_t results) {
  if (results == 0 || results > most_reported_runs)
    throw InputError("a report holds 1 to {} results, not {}; 'gridwright sweep' compares more", most_reported_runs,
                     results);
}

}  // namespace

std::string report_of_folders(const std::vector<std::string>& folders, const ReportOptions& options) {
  check_count(folders.size());
  std::vector<Source> sources;
  std::ranges::transform(folders, std::back_inserter(sources), source_in_folder);
  return report_html(std::move(sources), options);
}

std::string report_html(std::vector<Source> sources, const ReportOptions& options) {
  check_count(sources.size());
  if (sources.size() == 1) sources.front().read_baseline();
  if (options.is_anonymous) anonymize(sources);
  tell_labels_apart(sources);
  Page page;
  describe(page, sources, options.is_anonymous);
  add_provenance(page, sources, options);
  return std::move(page).html();
}

}  // namespace gridwright
