#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

using Json = nlohmann::json;

void append_string(std::string& out, const std::string& text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
    return;
  }
  // JSON allows DEL and the C1 controls as they are, but a terminal may obey them.
  const std::string raw = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const bool is_c1 = raw[i] == '\xc2' && static_cast<unsigned char>(raw[i + 1]) < 0xa0;
    if (is_c1 || raw[i] == '\x7f') {
      i += is_c1 ? 1 : 0;
      out += fmt::format("\\u{:04x}", static_cast<unsigned char>(raw[i]));
    } else {
      out += raw[i];
    }
  }
}

/// `margin` begins each line at this depth; it is empty if all goes on one line.
void append_json(std::string& out, const Datum& datum, const std::string& margin) {
  const double number = datum.number();
  switch (datum.kind()) {
    case Datum::Kind::null:
      out += "null";
      return;
    case Datum::Kind::flag:
      out += number != 0 ? "true" : "false";
      return;
    case Datum::Kind::number:
      out += number == std::trunc(number) && std::abs(number) < 0x1p53 ? std::to_string(std::llround(number))
                                                                       : Json(number).dump();
      return;
    case Datum::Kind::text:
      return append_string(out, datum.text());
    default:
      break;
  }
  const bool is_record = datum.kind() == Datum::Kind::record;
  const std::string inner = margin.empty() ? margin : margin + "  ";
  out += is_record ? '{' : '[';
  for (std::size_t i = 0; i < datum.items().size(); ++i) {
    out.append(i > 0 ? "," : "").append(inner);
    if (is_record) {
      append_string(out, datum.keys()[i]);
      out += margin.empty() ? ":" : ": ";
    }
    append_json(out, datum.items()[i], inner);
  }
  if (!datum.items().empty()) out += margin;
  out += is_record ? '}' : ']';
}

/// Builds from the parser's events, as the library's own trees take quadratic time to keep order or to limit depth.
class DatumBuilder final : public Json::json_sax_t {
 public:
  DatumBuilder(std::string_view text, const std::string& source) : text_(text), source_(source) {}

  [[nodiscard]] Datum whole() const { return open_.front().datum.items().front(); }

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(number_integer_t number) override { return add(number); }
  bool number_unsigned(number_unsigned_t number) override { return add(number); }
  bool number_float(number_float_t number, const string_t& /*spelling*/) override { return add(number); }
  bool string(string_t& text) override { return add(text); }
  bool binary(binary_t& /*never in text*/) override { return false; }
  bool start_object(std::size_t /*unknown*/) override { return open(Datum::record()); }
  bool start_array(std::size_t /*unknown*/) override { return open(Datum::list()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& key) override {
    open_.back().key = key;
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& fault) override {
    std::string_view cause = fault.what();
    if (dynamic_cast<const Json::parse_error*>(&fault) == nullptr)
      throw InputError(Place{source_}, "{}", printable(cause));
    take_until(cause, ':');
    const Place place{source_, 1 + count_lines(text_.substr(0, byte - 1))};
    const std::string_view remedy = look_alike_at(text_, byte - 1);
    throw InputError(place, "this is not valid JSON: {}", printable(remedy.empty() ? trim(cause) : remedy));
  }

 private:
  struct Container {
    Datum datum;
    std::string key;  ///< Of the value that comes next.
  };

  bool add(Datum value) {
    auto& [parent, key] = open_.back();
    parent.kind() == Datum::Kind::record ? parent.set(key, std::move(value)) : parent.push_back(std::move(value));
    return true;
  }

  bool open(Datum empty) {
    constexpr std::size_t deepest = 100;
    if (open_.size() > deepest + 1) throw InputError(Place{source_}, "JSON is nested more than {} deep", deepest);
    open_.push_back({std::move(empty)});
    return true;
  }

  bool close() {
    Datum whole = std::move(open_.back().datum);
    open_.pop_back();
    return add(std::move(whole));
  }

  std::string_view text_;
  const std::string& source_;
  std::vector<Container> open_{1};  ///< The first is a list for the document itself.
};

}  // namespace

std::string to_json(const Datum& datum) {
  std::string text;
  append_json(text, datum, "\n");
  text += '\n';
  return text;
}

std::string to_json_line(const Datum& datum) {
  std::string text;
  append_json(text, datum, "");
  return text;
}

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
  DatumBuilder builder(text, source);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return builder.whole();
}

}  // namespace gridwright
