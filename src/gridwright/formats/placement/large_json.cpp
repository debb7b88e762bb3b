#include <simdjson.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/placement/json_value.hpp>

namespace gridwright {
namespace {

Datum datum_of(simdjson::dom::element element, const Place& place) {
  if (element.is_number()) return element.get_double().value();
  if (element.is_string()) return element.get_string().value();
  if (element.is_bool()) return element.get_bool().value();
  if (element.is_null()) return {};
  if (element.is_array()) {
    Datum list = Datum::list();
    for (const simdjson::dom::element item : simdjson::dom::array(element)) list.push_back(datum_of(item, place));
    return list;
  }
  Datum record = Datum::record();
  for (const auto [key, value] : simdjson::dom::object(element)) {
    const std::size_t before = record.keys().size();
    record.set(key, datum_of(value, place));
    if (record.keys().size() == before) throw InputError(place, "the key {} stands twice in one object", quote(key));
  }
  return record;
}

}  // namespace

Datum read_large_json(Input& input) {
  std::string text = input.read_all();
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(text).get(root) == simdjson::SUCCESS) return datum_of(root, Place{input.name()});
  // simdjson does not say where a fault is.
  Input again(input.name(), std::move(text));
  return read_json(again);
}

}  // namespace gridwright
