#include <cmath>

#include <gridwright/formats/csv.hpp>
#include <gridwright/study/placement/contest.hpp>

namespace gridwright {
namespace {

void append_cell(std::string& text, const Datum& cell) {
  if (cell.kind() == Datum::Kind::text) return append_csv_text(text, cell.text());
  append_csv_number(text, cell.number());
}

}  // namespace

Datum place_file(const PlaceRequest& request, Executor& executor) {
  if (request.settings.threshold > 0 && request.method.value_or(Method::merge) != Method::merge) {
    throw InputError("--threshold has no effect without --method merge");
  }
  return place_on_processors(request, executor);
}

std::string assignment_csv(const Datum& result) {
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
