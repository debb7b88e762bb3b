#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include <gridwright/core/time.hpp>
#include <gridwright/formats/output.hpp>

namespace gridwright {

/// Appends a cell of text, quoted if need be. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_text(std::string& out, std::string_view text);

/// Takes away the apostrophe that `append_csv_text` adds.
std::string_view unguarded_csv_text(std::string_view cell);

/// Appends the shortest text that reads back as the same number; nothing for NaN.
void append_csv_number(std::string& out, double value);

/// Writes a table of text, numbers and times, a row at a time.
class CsvWriter {
 public:
  CsvWriter(Output& output, std::string_view header) : output_(output) { output.write(fmt::format("{}\n", header)); }

  void row(const auto&... cells) {
    line_.clear();
    ((append(cells), line_ += ','), ...);
    line_.back() = '\n';
    output_.write(line_);
  }

 private:
  void append(std::string_view text) { append_csv_text(line_, text); }
  void append(double number) { append_csv_number(line_, number); }
  void append(Time time) { append(time.seconds()); }

  Output& output_;
  std::string line_;
};

}  // namespace gridwright
