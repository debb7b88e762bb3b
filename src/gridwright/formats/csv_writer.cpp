#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_writer.hpp>

namespace gridwright {
namespace {

bool needs_guard(std::string_view text) {
  take_while(text, [](char c) { return c == '\''; });
  return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

}  // namespace

void append_csv_text(std::string& out, std::string_view text) {
  const auto is_special = [](char c) { return c == '"' || c == ',' || c == ';' || c == '#' || (c >= 0 && c < ' '); };
  const bool needs_quotes = std::ranges::any_of(text, is_special);
  if (needs_quotes) out += '"';
  if (needs_guard(text)) out += '\'';
  if (!needs_quotes) {
    out += text;
    return;
  }
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string_view unguarded_csv_text(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

void append_csv_number(std::string& out, double value) {
  if (std::isnan(value)) return;
  std::array<char, 32> digits;
  const bool is_whole = std::abs(value) < 0x1p53 && value == static_cast<double>(static_cast<std::int64_t>(value));
  const char* end = is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(value)).ptr
                             : std::to_chars(digits.begin(), digits.end(), value).ptr;
  out.append(digits.data(), end - digits.data());
}

}  // namespace gridwright
