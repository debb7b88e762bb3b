#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/shell.hpp>

namespace gridwright {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return is_letter(letter) || is_digit(letter) || std::string_view("+,-./:=_").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) letter == '\'' ? word += "'\\''" : word += letter;
  return word + "'";
}

}  // namespace gridwright
