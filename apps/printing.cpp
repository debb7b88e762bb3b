#include "printing.hpp"

#include <fmt/core.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/output.hpp>

namespace gridwright::cli {

Format chosen_format(const Arguments& arguments) {
  return static_cast<Format>(arguments.choice(format_option.name, {"table", "csv", "json"}));
}

void print(std::string_view text) {
  Output output(stdout, "standard output");
  output.write(text);
  output.flush();
}

void print_notices(std::span<const std::string> notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "note: {}\n", printable(notice));
}

}  // namespace gridwright::cli
