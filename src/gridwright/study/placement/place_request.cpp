#include <cmath>

#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/placement/contest.hpp>

namespace gridwright {
namespace {

void append_cell(std::string& text, const Datum& cell) {
  if (cell.kind() == Datum::Kind::text) return append_csv_text(text, cell.text());
  append_csv_number(text, cell.number());
}

std::string volumes_csv(const Datum& result) {
  const std::vector<Datum>& pools = result["assignment"].items();
  const std::vector<Datum>& candidates = result["candidates"].items();
  auto rejection = result["rejections"].items().begin();
  std::vector<bool> is_violated(pools.size());
  for (const Datum& index : result["violations"].items()) is_violated[std::llround(index.number())] = true;
  std::string text = candidates.empty() ? "id,pool,rejected_by,violated" : "id,pool,rejected_by,violated,candidates";
  const std::vector<Datum>& names = result["names"].items();
  for (std::size_t volume = 0; volume < pools.size(); ++volume) {
    append_cell(text += '\n', names[volume]);
    append_cell(text += ',', pools[volume]);
    text += ',';
    if (pools[volume].is_null()) text += (*rejection++)["filter"].text();
    text += is_violated[volume] ? ",true" : ",false";
    if (!candidates.empty()) append_cell(text += ',', candidates[volume]);
  }
  return text + '\n';
}

}  // namespace

Datum place_file(const PlaceRequest& request, Executor& executor) {
  if (request.settings.threshold > 0 && request.method.value_or(Method::merge) != Method::merge) {
    throw InputError("--threshold has no effect without --method merge");
  }
  const bool packs = request.problem.format == ProblemFormat::bpp || request.problem.format == ProblemFormat::vbp;
  const VolumeOptions& volumes = request.volumes;
  if (!volumes.pools && (volumes.types || volumes.zones || volumes.consolidates || !volumes.settings.empty())) {
    throw InputError("--volume-types, --zones, --consolidate and --set are for volumes, which need --pools");
  }
  if (!volumes.pools && !packs) return place_on_processors(request, executor);
  if (request.recorded_speed || request.settings.threshold > 0) {
    throw InputError("--recorded-speed and --threshold do not apply to packing");
  }
  return volumes.pools ? place_on_pools(request, executor) : place_in_bins(request, executor);
}

std::string assignment_csv(const Datum& result) {
  if (const Datum& plan = result["migrations"]; !plan.is_null()) {
    return plan.items().empty() ? "step,id,size_gb,from,to\n" : to_csv(plan);
  }
  if (result["problem"].text() == "volumes") return volumes_csv(result);
  const std::vector<Datum>& assignment = result["assignment"].items();
  const std::vector<Datum>& names = result["names"].items();
  const std::vector<Datum>& processors = result["processors"].items();
  std::string text = fmt::format("{},{}", result["item"].text(), result["target"].text());
  std::vector<const Datum*> columns;
  for (const char* key : {"start", "end"}) {
    if (result[key].is_null()) continue;
    text += fmt::format(",{}", key);
    columns.push_back(&result[key]);
  }
  for (std::size_t item = 0; item < assignment.size(); ++item) {
    append_cell(text += '\n', names.empty() ? Datum(item) : names[item]);
    const Datum& target = assignment[item];
    append_cell(text += ',', processors.empty() ? target : processors[std::llround(target.number())]["name"]);
    for (const Datum* column : columns) append_cell(text += ',', column->items()[item]);
  }
  return text + '\n';
}

}  // namespace gridwright
