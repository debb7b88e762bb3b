#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/utf8.h>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {
namespace {

/// Edits between two names, ignoring case; swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector row = indices_below<std::size_t>(b.size() + 1);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = to_lower(a[i - 1]) == to_lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
}

bool is_one_of(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (equal_ignoring_case(word, take_until(words, ' '))) return true;
  }
  return false;
}

bool natural_less(std::string_view a, std::string_view b) {
  const bool less_as_text = a < b;
  const auto take_number = [](std::string_view& text) {
    take_while(text, [](char c) { return c == '0'; });
    const std::string_view digits = take_while(text, is_digit);
    return std::pair(digits.size(), digits);
  };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      const auto order = take_number(a) <=> take_number(b);
      if (std::is_neq(order)) return std::is_lt(order);
    } else {
      if (a.front() != b.front()) return a < b;
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? less_as_text : a.empty();
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string_view> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string spaced(std::string_view key) {
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t first = next;
    UChar32 code = 0;
    U8_NEXT(text, next, text.size(), code);
    const std::string_view bytes = text.substr(first, next - first);
    // These break the line, or turn the rest of it round.
    const bool is_layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    const bool is_unseen = code == 0xfeff || code == 0x200b;
    if (code >= 0x20 && (code < 0x7f || code >= 0xa0) && !is_layout && !is_unseen) {
      shown += bytes;
    } else {
      for (const char byte : bytes) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string suggest(std::string_view unknown, std::span<const std::string_view> valid) {
  constexpr std::size_t most_listed = 16;
  constexpr std::size_t longest_compared = 200;
  if (valid.empty()) return "there is none";
  const auto distance = [&](std::string_view name) { return edit_distance(unknown.substr(0, longest_compared), name); };
  // A slip seldom hits the first letter: `cpu_hour` is meant for `core_hour` rather than `gpu_hour`.
  const auto stem = [](std::string_view name) { return name.substr(name.starts_with("--") ? 2 : 0); };
  const auto rank = [&](std::string_view name) {
    const std::size_t edits = distance(name);
    const bool is_far = edits > std::max(stem(name).size(), stem(unknown).size()) * 2 / 5;
    const bool begins_otherwise = !equal_ignoring_case(stem(name).substr(0, 1), stem(unknown).substr(0, 1));
    return std::tuple(is_far, edits + (begins_otherwise ? 2 : 0), begins_otherwise);
  };
  const std::string_view nearest = *std::ranges::min_element(valid, {}, rank);
  if (!std::get<0>(rank(nearest))) return fmt::format("did you mean {}?", quote(nearest));
  const std::string listed = printable(join(valid.first(std::min(valid.size(), most_listed)), ", "));
  return fmt::format("choose from {}{}", listed, valid.size() > most_listed ? ", ..." : "");
}

}  // namespace gridwright
