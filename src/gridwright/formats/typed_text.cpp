#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

struct Unseen {
  std::string_view bytes;
  std::string_view plain;
};

constexpr auto unseen_marks =
    std::to_array<Unseen>({{"\u00a0", " "}, {"\u202f", " "}, {"\ufeff", ""}, {"\u200b", ""}, {"\x1a", ""}});

bool is_in(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace

bool frames_pasted_text(std::string_view line) {
  line = trim(line);
  if (line == "$" || line.starts_with("$ ") || line.starts_with("```")) return true;
  if (line.starts_with("PS ") && is_in(line, ">")) return true;
  if (line.starts_with('(')) take_until(line, ' ');  // The name of a Python environment.
  if (line.starts_with('[')) line.remove_prefix(1);
  const auto is_of_name = [](char c) { return is_letter(c) || is_digit(c) || is_in("._-", {&c, 1}); };
  if (take_while(line, is_of_name).empty() || !line.starts_with('@')) return false;
  take_while(line, [&](char c) { return is_of_name(c) || is_in("@:~/] ", {&c, 1}); });
  return !line.empty() && is_in("$#%>", line.substr(0, 1)) && (line.size() == 1 || line[1] == ' ');
}

std::string_view trim_unseen(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text);
    for (const auto& [bytes, plain] : unseen_marks) {
      if (text.starts_with(bytes)) text.remove_prefix(bytes.size());
      if (text.ends_with(bytes)) text.remove_suffix(bytes.size());
    }
  }
  return text;
}

std::string with_plain_blanks(std::string text) {
  for (const auto& [bytes, plain] : unseen_marks) {
    if (!is_in(text, bytes)) continue;
    std::string changed;
    std::string_view rest = text;
    for (std::size_t at = 0; (at = rest.find(bytes)) != std::string_view::npos; rest.remove_prefix(at + bytes.size()))
      changed.append(rest.substr(0, at)).append(plain);
    text = std::move(changed.append(rest));
  }
  return text;
}

std::string_view look_alike_remedy(std::string_view line) {
  constexpr std::array<std::string_view, 7> quotes{"\u201c", "\u201d", "\u201e", "\u2018",
                                                   "\u2019", "\u00ab", "\u00bb"};
  if (line.starts_with("{\\rtf")) return "this is a rich-text file; save it as plain text";
  if (std::ranges::any_of(quotes, [&](std::string_view mark) { return is_in(line, mark); }))
    return "the line has a word processor's curly quotes; type straight ones";
  if (std::ranges::any_of(unseen_marks, [&](const Unseen& mark) { return is_in(line, mark.bytes); }))
    return "the line has a no-break space or another invisible character; type it again with plain blanks";
  return {};
}

std::string_view look_alike_at(std::string_view text, std::size_t offset) {
  constexpr std::size_t longest_character = 4;
  return look_alike_remedy(text.substr(std::min(offset, text.size()), longest_character));
}

}  // namespace gridwright
