#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "command.hpp"

// Results go to standard output, and notices to standard error.
namespace gridwright::cli {

enum class Format : std::uint8_t { table, csv, json };

inline constexpr Option format_option{"format", "table|csv|json",
                                      "How to print the result; a table for people by default"};

Format chosen_format(const Arguments& arguments);

void print(std::string_view text);
void print_notices(std::span<const std::string> notices);

}  // namespace gridwright::cli
