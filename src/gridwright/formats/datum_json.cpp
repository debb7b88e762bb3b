#include <cmath>

#include <nlohmann/json.hpp>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

using Json = nlohmann::ordered_json;

Json encode(const Datum& datum) {
  const double number = datum.number();
  switch (datum.kind()) {
    case Datum::Kind::flag:
      return number != 0;
    case Datum::Kind::number:
      return number == std::trunc(number) && std::abs(number) < 0x1p53 ? Json(std::llround(number)) : Json(number);
    case Datum::Kind::text:
      return datum.text();
    case Datum::Kind::list: {
      Json list = Json::array();
      for (const Datum& item : datum.items()) list.push_back(encode(item));
      return list;
    }
    case Datum::Kind::record: {
      Json record = Json::object();
      for (std::size_t i = 0; i < datum.keys().size(); ++i) record[datum.keys()[i]] = encode(datum.items()[i]);
      return record;
    }
    default:
      return nullptr;
  }
}

Datum decode(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get_ref<const std::string&>();
  if (json.is_null()) return {};
  Datum datum = json.is_array() ? Datum::list() : Datum::record();
  for (auto item = json.begin(); item != json.end(); ++item) {
    json.is_array() ? datum.push_back(decode(*item)) : datum.set(item.key(), decode(*item));
  }
  return datum;
}

/// JSON allows DEL and the C1 controls as they are, but a terminal may obey them.
std::string dump(const Datum& datum, int indent) {
  const std::string raw = encode(datum).dump(indent, ' ', false, Json::error_handler_t::replace);
  std::string text;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const bool is_c1 = raw[i] == '\xc2' && static_cast<unsigned char>(raw[i + 1]) < 0xa0;
    if (is_c1 || raw[i] == '\x7f') {
      i += is_c1 ? 1 : 0;
      text += fmt::format("\\u{:04x}", static_cast<unsigned char>(raw[i]));
    } else {
      text += raw[i];
    }
  }
  return text;
}

}  // namespace

std::string to_json(const Datum& datum) { return dump(datum, 2) + '\n'; }

std::string to_json_line(const Datum& datum) { return dump(datum, -1); }

void write_json_lists(std::span<const LongList> lists, const Datum& rest, Output& output) {
  output.write("{");
  for (const auto& [name, count, item] : lists) {
    output.write(fmt::format("\n  {}: [", to_json_line(name)));
    for (std::size_t i = 0; i < count; ++i) output.write((i == 0 ? "\n    " : ",\n    ") + to_json_line(item(i)));
    output.write(count == 0 ? "]," : "\n  ],");
  }
  output.write(to_json(rest).substr(1));
  output.flush();
}

void write_json_rows(std::size_t count, const RowMaker& row, const Datum& rest, Output& output) {
  const LongList rows{"rows", count, row};
  write_json_lists({&rows, 1}, rest, output);
}

Datum read_json(Input& input) { return from_json(input.read_all(), input.name()); }

Datum from_json(std::string_view text, const std::string& source) {
  constexpr int deepest = 100;
  const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest) throw InputError(Place{source}, "JSON is nested more than {} deep", deepest);
    return true;
  };
  try {
    return decode(Json::parse(text, check_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true));
  } catch (const Json::parse_error& fault) {
    std::string_view cause = fault.what();
    take_until(cause, ':');
    const Place place{source, 1 + count_lines(text.substr(0, fault.byte - 1))};
    const std::string_view remedy = look_alike_at(text, fault.byte - 1);
    throw InputError(place, "this is not valid JSON: {}", printable(remedy.empty() ? trim(cause) : remedy));
  } catch (const Json::out_of_range& fault) {
    throw InputError(Place{source}, "{}", printable(fault.what()));
  }
}

}  // namespace gridwright
