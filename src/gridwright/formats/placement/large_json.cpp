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

template <class Convert>
Datum parse(Input& input, Convert convert) {
  std::string text = input.read_all();
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(text).get(root) == simdjson::SUCCESS) return convert(root, Place{input.name()});
  // simdjson does not say where a fault is.
  Input again(input.name(), std::move(text));
  return read_json(again);
}

}  // namespace

Datum read_large_json(Input& input) { return parse(input, datum_of); }

Datum read_json_members(Input& input, const TakeMember& take) {
  const Datum rest = parse(input, [&](simdjson::dom::element root, const Place& place) {
    if (!root.is_object()) return datum_of(root, place);
    for (const auto [key, value] : simdjson::dom::object(root)) take(key, datum_of(value, place));
    return Datum();
  });
  for (std::size_t i = 0; i < rest.keys().size(); ++i) take(rest.keys()[i], rest.items()[i]);
  return rest.kind() == Datum::Kind::record ? Datum() : rest;
}

}  // namespace gridwright
