#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridwright {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the text up to and including the first separator from `rest`, and returns what stood before it.
constexpr std::string_view take_until(std::string_view& rest, char separator) {
  const std::size_t at = rest.find(separator);
  const std::string_view taken = rest.substr(0, at);
  rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + 1);
  return taken;
}

/// Removes the leading characters that `belongs` accepts from `rest`, and returns them.
template <class Predicate>
constexpr std::string_view take_while(std::string_view& rest, Predicate belongs) {
  std::size_t length = 0;
  while (length < rest.size() && belongs(rest[length])) ++length;
  const std::string_view taken = rest.substr(0, length);
  rest.remove_prefix(length);
  return taken;
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Whether `word` is one of the blank-separated `words`, in any letter case.
bool is_one_of(std::string_view word, std::string_view words);

/// Orders runs of digits by their value, so that "n2" comes before "n10".
bool natural_less(std::string_view a, std::string_view b);

/// The trimmed, non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join(std::span<const std::string_view> pieces, std::string_view separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

/// A snake_case key as words.
std::string spaced(std::string_view key);

/// Escapes control characters and broken UTF-8, so that a name from a log cannot drive a terminal.
std::string printable(std::string_view text);

/// The user's text as a message shows it: printable, cut short and in quotes.
std::string quote(std::string_view text);

/// The remedy for an unknown name: "did you mean 'x'?" if one of `valid` is near, else the first few of them.
std::string suggest(std::string_view unknown, std::span<const std::string_view> valid);

}  // namespace gridwright
