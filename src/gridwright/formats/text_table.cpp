#include <algorithm>

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/text_table.hpp>

namespace gridwright {

void TextTable::add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    const std::size_t characters = std::ranges::count_if(cells[i], [](char c) { return (c & 0xc0) != 0x80; });
    widths_[i] = std::max(widths_[i], characters);
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::to_string() const {
  std::string text;
  for (const std::vector<std::string>& cells : rows_) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      line += i < label_columns_ ? fmt::format("{:<{}}  ", cells[i], widths_[i])
                                 : fmt::format("{:>{}}  ", cells[i], widths_[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace gridwright
